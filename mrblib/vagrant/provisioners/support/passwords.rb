module Vagrant
  module Provisioners
    # Finds what stands under a name such as `password` in a tool's data, however deep.
    module Passwords
      # A shorter number is more likely a count or a port than a secret.
      SHORTEST_NUMBER = 6
      # What such a name also has: a switch, a file, an address or a public key.
      HARMLESS = %r{\A(?:.{0,3}|true|false|none|(?:/[\w.-]+){2,}|https?://[^@?]*|(?:ssh|ecdsa)-\S+ .*)\z}im

      class << self
        # Each as a text, with the names that lead to it.
        def in(value, names = [], secret = false)
          case value
          when Hash
            value.flat_map do |name, item|
              self.in(item, names + [name], secret || Vprov::Host.secret_name?(name.to_s))
            end
          when Array then value.flat_map { |item| self.in(item, names, secret) }
          when String, Symbol, Integer then secret && telling?(value) ? [[value.to_s, names]] : []
          else []
          end
        end

        # Where those are that could open something, as "json.db.password".
        def places_in(settings)
          self.in(settings).reject { |text, _| text.scrub.match?(HARMLESS) }.map { |_, names| names.join(".") }
        end

        private

        # The password of every public box is part of many paths.
        def telling?(value) = value.is_a?(Integer) ? value.to_s.size >= SHORTEST_NUMBER : value.to_s != "vagrant"
      end
    end
  end
end
