# Runs at start-up. Everything else in this folder is loaded on first use.
