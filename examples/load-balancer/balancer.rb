# Adds an HAProxy machine in front of `backends`, a reference to { name => { "host", "port" } }.
# Returns a reference to its URL.
def balancer(config, backends)
  config.vm.define "balancer"

  config.stage :prepare, on: "balancer" do
    config.vm.provision "shell", path: "install.sh", args: "haproxy"
  end

  config.stage :balance, on: "balancer" do
    settings = backends.apply { |all| haproxy_cfg(all) }
    config.vm.provision "shell", inputs: { "haproxy.cfg" => settings }, inline: <<~SH
      set -e
      cp "$VPROV_IN/haproxy.cfg" /etc/haproxy/
      haproxy -D -f /etc/haproxy/haproxy.cfg -sf $(pidof haproxy)
      echo "http://$VPROV_MACHINE/" >"$VPROV_OUT/url"
    SH
    config.vm.provision "shell", run: "always",
      inline: "pidof haproxy || haproxy -D -f /etc/haproxy/haproxy.cfg"
  end

  config.output(:balance, "url")
end

# A request that a server refuses or drops goes to the next one.
def haproxy_cfg(backends)
  <<~CFG + backends.map { |name, backend| "  server #{name} #{backend["host"]}:#{backend["port"]}\n" }.join
    global
      maxconn 1000
    listen site
      bind :80
      mode http
      balance roundrobin
      timeout connect 5s
      timeout client 30s
      timeout server 30s
      retry-on all-retryable-errors
      option redispatch 1
      http-response set-header Served-By %s
  CFG
end
