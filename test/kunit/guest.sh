#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the guest: run the suites, and unload, so that the leak scan sees what they left.

insmod /kpool.ko
insmod /kpool_test.ko
rmmod kpool_test
rmmod kpool
