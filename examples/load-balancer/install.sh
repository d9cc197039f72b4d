#!/bin/sh
# Installs a program from the Debian package of the same name, if it is missing.
command -v "$1" || { apt-get update && apt-get install -y "$1"; }
