{% set admin_password = 'first' %}
{# a comment #}
db: &db
  url: postgres://app:second@{{ grains.id }}/app
  port: 5432
copy: *db
{% if grains.id == 'a' %}
secrets:
  - token: "third"
{% endif %}
private_key: |
  fourth
