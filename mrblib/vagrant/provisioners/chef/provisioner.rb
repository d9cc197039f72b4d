require "vagrant/provisioners/support/tool_provisioner"
require "vagrant/provisioners/chef"

module Vagrant
  module Provisioners
    module Chef
      # Installs Chef, and runs one of its programs.
      class Provisioner < ToolProvisioner
        # A recipe may log FATAL too and go on, so only Chef's own last words count.
        FAILURE = Regexp.union(/^(?:(?:Chef|Cinc) (?:Infra )?Client|Infra Phase) failed\b.*/,
                               /\bFATAL: (?:Stacktrace dumped|\w+(?:::\w+)+|\w+Error\b)/,
                               /\bERROR: Running exception handlers/)
        HINTS = {
          /without accepting the license/ =>
            'If you accept it, set arguments = "--chef-license accept" or binary_env = "CHEF_LICENSE=accept".',
          /certificate verify failed/ =>
            "If that is the Chef server's certificate, renew its copy in trusted_certs with `knife ssl fetch`."
        }.freeze

        private

        def prepare(name)
          install if config.install && (config.install.to_s == "force" || !installed?)
          return if answer_to("command -v #{program(name)}", sudo: true)

          stop("cannot find #{name} in the guest", "Install Chef in an earlier step, or correct binary_path.")
        end

        def program(name) = config.binary_path ? guest_word(File.join(config.binary_path.to_s, name)) : name
        def wanted_version = (config.version.to_s unless [nil, "latest"].include?(config.version&.to_s))

        # Where Chef's own packages put it.
        def installed?
          path = config.product.to_s == "chef-workstation" ? "chef" : "chef-client"
          path = quote("/opt/#{config.product}/bin/#{path}")
          return answer_to("test -x #{path}", sudo: true) unless wanted_version

          answer_to("#{path} --version", sudo: true)&.include?(wanted_version)
        end

        def install
          puts "Installing Chef"
          options = { "-P" => config.product, "-c" => config.channel, "-v" => wanted_version,
                      "-d" => config.installer_download_path }
          hint = "Correct omnibus_url, or install it in an earlier step and set install = false."
          run_tool("install Chef", <<~SH, show: false, hint: hint)
            #{DOWNLOAD}
            download #{quote("#{config.omnibus_url}/install.sh")} >"$VPROV_IN/install.sh" || exit
            bash "$VPROV_IN/install.sh" #{quote_all(options.compact.flatten)}
          SH
        end

        # As in Vagrant, the guest's shell reads binary_env and `rest`.
        def chef_command(name, words, rest = nil)
          [config.binary_env, program(name), quote_all(words), rest].join(" ").strip
        end

        def hints = HINTS
        def run_chef(script) = run_tool("complete its run", script) { |text| text[FAILURE] }
      end

      class ApplyProvisioner < Provisioner
        def provision
          prepare("chef-apply")
          path = File.join(config.upload_path.to_s, "recipe-#{Digest::MD5.hexdigest(config.recipe)}.rb")
          run_chef(claiming("upload_path") + put(path, config.recipe) +
                   chef_command("chef-apply", [path, "--log_level", config.log_level]))
        end
      end
    end
  end
end
