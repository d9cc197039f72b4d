#!/bin/sh
# Applies this machine's attributes to nginx, and stops it for the next stage to start afresh.
set -e
jq -r .greeting "$VPROV_IN/attributes.json" >/var/www/html/index.html
workers=$(jq .workers "$VPROV_IN/attributes.json")
sed -i "s/^worker_processes .*/worker_processes $workers;/" /etc/nginx/nginx.conf
start-stop-daemon --stop --oknodo --retry QUIT/30 --pidfile /run/nginx.pid --exec /usr/sbin/nginx
