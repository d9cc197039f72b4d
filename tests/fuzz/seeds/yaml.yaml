a: &a {b: [1, -0x1f, 1_0.5e+3, 1:20, .inf, ~, yes, :c, 2024-05-01, 2024-05-01 12:00:00.5 +02:00]}
d:
  <<: *a
  ? 'e'
  : - !!str "\u00e9"
    - !!binary aGk=
    - !!float 1
    - !ruby/symbol s
    - |
      text
--- !!set {f}
