module Vagrant
  module Provisioners
    module Ansible
      # Reads from ansible-playbook's output how far each host got. In doubt, none has finished.
      class Transcript
        RESULT = /\A(?:ok|changed|skipping|fatal|failed): \[(.+?)(?: -> [^\]]*)?\]/
        FAULTY = /\A(.+?) +: ok=\d+ +changed=\d+ +unreachable=(?!0 +failed=0)/
        KEPT_BYTES = 500

        attr_reader :failed

        def initialize
          @partial = "".b
          @failed = []
        end

        def <<(bytes)
          *lines, @partial = (@partial + bytes.b).b.split("\n", -1)
          lines.each { |line| read(line.byteslice(0, KEPT_BYTES).force_encoding("UTF-8").scrub) }
          @partial = @partial.to_s.byteslice(0, KEPT_BYTES).b
        end

        # Whether the hosts that did not fail went through all their plays. Ansible gives up on everybody
        # once all hosts of a play or a batch have failed, and says so only for a fatal error.
        def others_finished?
          return false if !@recapped || @given_up || @last_batch.nil?

          @last_batch.empty? || !(@last_batch - @failed).empty?
        end

        private

        def read(line)
          case line.gsub(/\e\[[\d;]*m/, "")
          when /\APLAY RECAP \*/ then @recapped = true
          when /\APLAY \[/ then @last_batch = []
          when /\ANO MORE HOSTS LEFT \*/ then @given_up = true
          when RESULT then @last_batch |= [Regexp.last_match(1)] if @last_batch
          when FAULTY then @failed << Regexp.last_match(1) if @recapped
          end
        end
      end
    end
  end
end
