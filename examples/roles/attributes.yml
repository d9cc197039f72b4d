cluster:
  greeting: Hello from the cluster
  workers: 1

roles:
  web:
    machines: [web-1, web-2]
    overrides:
      workers: 2
  admin:
    machines: [admin-1]
    overrides:
      greeting: Staff only
