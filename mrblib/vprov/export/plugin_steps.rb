module Vprov
  module Export
    # The steps that Ruby runs.
    class PluginSteps
      def initialize(context)
        @context = context
        @jobs = {}
        context.start_runtime
      end

      # Adds to a step's row.
      def fill(row, step, values, entry)
        job = job(step) or return report_missing(step)
        config = step.config
        PluginCheck.run(config, entry, @context)
        refuse_in_cache(step) { config.__secrets(@context.root) }
        row[:handle] = Runtime.register(step.type, step.where, job)
        row[:options] = options(values)
        row[:missing_program] = PluginCheck.missing_program(step, @context)
        row[:code] = plugins_digest unless job.built_in?
        row[:settings_by_name] = config.__settings_by_name & values.keys.map(&:to_s)
        row[:sharing] = config.__sharing
        row.merge!(watching(row, config.__watched_paths(@context.root)))
      end

      # A step's row, as it is for one of its machines.
      def on_machine(row, step, entry)
        refuse_in_cache(step) { step.config.__secrets_on(entry, @context) }
        servers = step.config.__servers(entry, @context)
        watching(servers.empty? ? row : row.merge(servers: servers), step.config.__watched_on(entry, @context))
      end

      def configure(steps, entry)
        steps.each { |step| job(step)&.configure(entry) }
      end

      # Triggers that call each plugin's `cleanup`.
      def cleanups(steps)
        steps.select { |step| job(step)&.overrides?(:cleanup) }.map do |step|
          cleanup = Runtime::CleanupJob.new(job(step))
          @context.ruby_trigger(["before destroy"], :cleanup, cleanup, step.where, type: step.type)
        end
      end

      private

      # The block lists the secrets.
      def refuse_in_cache(step)
        return unless step.block&.stage? && @context.resolved.stages.cached?(step.block.name)

        yield.uniq.each do |secret|
          @context.error("the cached stage '#{step.block.name}' reads a secret, #{secret}, which would stay in " \
                         "the image", step.where, "Move the step to a later stage without cache:.")
        end
      end

      def watching(row, paths)
        return row if paths.empty?

        row.merge(watch: (row[:watch] || {}).merge(paths: [*row.dig(:watch, :paths), *paths].uniq))
      end

      # What a plugin does is in the file that declares it, or in one that has been required.
      def plugins_digest
        @plugins_digest ||= begin
          require "digest"
          declaring = Vagrant::Plugin.registry.declared_in.map { |file| File.expand_path(file, @context.root) }
          files = (declaring + $LOADED_FEATURES).select { |file| file.start_with?("/") && File.file?(file) }
          Digest::SHA256.hexdigest(files.map { |file| Digest::SHA256.hexdigest(File.binread(file)) }.uniq.join)
        end
      end

      def options(values)
        { settings: @context.with_references(values), sensitive: (true if values[:sensitive] == true) }.compact
      end

      def job(step)
        return unless Vagrant::Plugin.registry.names(:provisioner).include?(step.type)

        @jobs[step] ||= Runtime::ProvisionerJob.new(step.type, step.config)
      end

      def report_missing(step)
        known = Steps::NATIVE + Vagrant::Plugin.registry.names(:provisioner)
        advice = "Do its work in a shell step, or add it as a plugin: see docs/plugins.md."
        @context.error("vprov has no provisioner '#{step.type}'", step.where,
                       Findings.suggest(step.type, known, advice))
      end
    end
  end
end
