#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# save-symvers.sh DIR: DKMS deletes its build directory, and consumers link against this file.
# DIR is where DKMS keeps that kernel's module, so the two are removed together.

exec install -Dm644 -t "$1" Module.symvers
