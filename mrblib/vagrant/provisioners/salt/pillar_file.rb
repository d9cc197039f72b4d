module Vagrant
  module Provisioners
    module Salt
      # Reads what a pillar file spells out, to find its passwords. Only the guest can render its Jinja.
      module PillarFile
        PATTERN = "**/*.{sls,yaml,yml}".freeze
        EXPRESSION = /\{\{.*?\}\}/
        STATEMENT = /\{%.*?%\}|\{#.*?#\}/m
        # A name with a quoted value, which may also stand inside Jinja.
        QUOTED = /(?<![\w.-])([\w.-]+)["']? *[:=] *(["'])(.+?)\2/
        NAMED_LINE = /^[ -]*(["']?([\w.-]+)["']?: .+)/

        # Values that may overlap. The lines count singly too, since the whole may be no YAML before it is
        # rendered, or have one name in two branches.
        def self.data_in(text)
          yaml = text.gsub(STATEMENT, "").gsub(EXPRESSION, "(rendered by Jinja)")
          lines = yaml.scan(NAMED_LINE).filter_map { |line, name| line if Vprov::Host.secret_name?(name) }
          [yaml, *lines].map { |part| parse(part) } + text.scan(QUOTED).map { |name, _, value| { name => value } }
        end

        def self.parse(yaml)
          YAML.unsafe_load(yaml)
        rescue StandardError
          nil # Salt's own message will say more.
        end
      end
    end
  end
end
