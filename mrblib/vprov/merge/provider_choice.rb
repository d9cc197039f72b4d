module Vprov
  # Picks a machine's provider as Vagrant does, but for VirtualBox, which has a stand-in.
  class ProviderChoice
    Providers = Vagrant::Config::Providers
    INSTALL_STAND_IN = "the package vprov-#{Providers::STAND_IN}".freeze

    # `in_file` holds the providers that the project names for any machine.
    def initialize(surroundings, in_file, findings)
      @in_file = in_file.map { |name| Providers.called(name) }
      @usable = surroundings["usable_providers"].map(&:to_sym)
      @requested = surroundings["requested_provider"]
      @existing = surroundings["existing"]
      @findings = findings
    end

    def usable?(provider) = @usable.include?(Providers.called(provider))

    # Each list holds the providers that blocks name, in order. Those of the home Vagrantfile are settings for
    # all projects, and so count only if the project names none that will do. Nil if none will.
    # The answer may be an alias.
    def for(machine, in_project, at_home)
      return @existing[machine]["provider"].to_sym if @existing.key?(machine)

      demanded(@requested, "--provider") ||
        demanded(ENV["VAGRANT_DEFAULT_PROVIDER"].to_s, "VAGRANT_DEFAULT_PROVIDER") ||
        among(in_project) || among(at_home) || stand_in
    end

    # The provider whose `override` the machine takes for lack of its own, or nil. One that exists goes on as it
    # was created.
    def stood_in_for(machine, provider)
      return unless (Providers::ALL_STAND_INS - @in_file).include?(provider)
      return if @existing.key?(machine) && !@existing[machine]["standing_in"]

      lender = Providers::BORROWS_FROM[provider]
      @in_file.include?(lender) ? lender : Providers::VAGRANT_DEFAULT
    end

    private

    def demanded(name, source)
      return if name.empty?
      return name.to_sym if usable?(name.to_sym)

      if name.to_sym == Providers::VAGRANT_DEFAULT
        return @findings.notice("#{source} names #{name}, which vprov does not drive", nil,
                                "The provider is chosen as if it were unset.")
      end

      @findings.error("#{source} names '#{name}', which is not an installed provider", nil) do
        next "Install #{INSTALL_STAND_IN}." if name.to_sym == Providers::STAND_IN

        Findings.suggest(name, @usable, "Use --provider with one of: #{@usable.join(", ")}.")
      end
      name.to_sym
    end

    def among(named)
      usable = named.select { |name| usable?(name) }
      preferred = ENV["VAGRANT_PREFERRED_PROVIDERS"].to_s.split(",").map { |name| name.strip.to_sym }
      (usable & preferred).first || usable.first
    end

    def stand_in
      return Providers::STAND_IN if usable?(Providers::STAND_IN)

      @findings.error("the file names none of the installed providers: #{@usable.join(", ")}", nil,
                      "Add a block for one of them, or install #{INSTALL_STAND_IN}.")
    end
  end
end
