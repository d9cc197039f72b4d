current-context: a
contexts: [{name: a, context: {cluster: c, user: u, namespace: "n"}}]
clusters:
- name: c
  cluster: &c {server: "example.org:6443/", certificate-authority: ca.crt}
- {name: d, cluster: {<<: *c}}
users: [{name: u, user: {tokenFile: t, exec: {command: ./login, args: [a]}}}]
