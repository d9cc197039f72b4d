#!/bin/sh
# Restarts nginx on the release named in the argument. Fails, with nginx stopped, if there is no such release.
set -e
start-stop-daemon --stop --oknodo --retry QUIT/30 --pidfile /run/nginx.pid --exec /usr/sbin/nginx
cp "/vagrant/site/$1.html" /var/www/html/index.html
nginx
