# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# In the guest, run the scripts that SUITES names, with commas between.

for suite in $(echo "$SUITES" | tr , ' '); do
	sh -e "/$suite.sh"
done
