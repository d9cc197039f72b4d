module Vagrant
  module Provisioners
    # Finds what stands under a name such as `password` in a tool's data, however deep.
    module Passwords
      # A shorter number is more likely a count or a port than a secret.
      SHORTEST_NUMBER = 6
      # A switch, or the password of every public box. Masking them would garble many words and paths.
      COMMON = /\A(?:yes|no|y|n|on|off|true|false|none|enabled|disabled|0|1|(?-i:vagrant))\z/i
      # What such a name also has: a short word, a file, an address or a public key.
      HARMLESS = %r{\A(?:.{0,3}|(?:/[\w.-]+){2,}|https?://[^@?]*|(?:ssh|ecdsa)-\S+ .*)\z}im
      # Not a variable that stands for one, nor an image's tag before its digest.
      IN_URL = %r{://[^/\s:]*:(?!\$\{\w+\}@)([^/\s]+)@(?!sha\d+:)}

      class << self
        # Each as a text, with the names that lead to it. The block may find some under any other name.
        def in(value, &other) = search(value, [], false, {}, &other)

        # Where those are that could open something, as "json.db.password".
        def places_in(settings)
          found = self.in(settings) { |text| text.scrub.scan(IN_URL).flatten }
          found.reject { |text, _| text.scrub.match?(HARMLESS) }.map { |_, names| names.join(".") }
        end

        private

        # Each only once, since YAML's aliases can make a value hold itself.
        def search(value, names, secret, seen, &other)
          case value
          when Hash, Array
            return [] if seen[[value.object_id, secret]]

            seen[[value.object_id, secret]] = true
            return value.flat_map { |item| search(item, names, secret, seen, &other) } if value.is_a?(Array)

            value.flat_map do |name, item|
              search(item, names + [name], secret || Vprov::Host.secret_name?(name.to_s), seen, &other)
            end
          when String, Symbol, Integer
            found = secret ? [value] : other&.call(value.to_s) || []
            found.select { |password| telling?(password) }.map { |password| [password.to_s, names] }
          else []
          end
        end

        def telling?(value)
          value.is_a?(Integer) ? value.to_s.size >= SHORTEST_NUMBER : !value.to_s.scrub.match?(COMMON)
        end
      end
    end
  end
end
