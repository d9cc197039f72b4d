module Vprov
  module Export
    class Steps
      # vprov's options for a provisioner of any type.
      COMMON = %i[retries timeout watch].freeze
      RUNS = %w[once always never].freeze

      def initialize(context)
        @context = context
        @scripts = Scripts.new(context)
        @rows = {}
      end

      # A step that machines share is checked and converted once.
      def of(steps, entry)
        @context.layout.order.placed(steps).map { |step| @rows[step] ||= row(step, entry) }
      end

      private

      def row(step, entry)
        settings = step.config.__settings
        own = step.config.__known_names.map(&:to_sym)
        @context.report_unknown(step.config, "#{step.type} option", COMMON + %i[run])
        report_run_in_block(settings) unless own.include?(:run)
        row = { type: step.type, name: @context.plain(step.label, step.where)&.to_s, stage: step.block&.name,
                run: run(step), written: step.number, where: step.where }
        common = COMMON - own
        common.each { |name| add_common(row, name, settings, step) if settings[name] }
        row[:options] = options(step, settings, settings.values.except(*common).compact, entry)
        row
      end

      def report_run_in_block(settings)
        return unless settings.values.key?(:run)

        @context.error("run cannot be set inside a provisioner's block", settings.place(:run),
                       'Write it after the type: provision "shell", run: "always" do')
      end

      def run(step)
        run = step.run && @context.plain(step.run, step.where).to_s
        return run if !run || RUNS.include?(run)

        @context.notice("run: #{run.inspect} counts as \"once\", as in Vagrant", step.where,
                        Findings.suggest(run, RUNS, 'Use "once", "always" or "never".'))
      end

      def add_common(row, name, settings, step)
        where = settings.place(name)
        value = Options.checked(name, settings[name], "a #{step.type} step", where, @context.findings)
        row[name] = name == :watch ? @context.watch([value].flatten, where) : value unless value.nil?
      end

      def options(step, settings, values, entry)
        case step.type
        when :shell, :wait then @scripts.options(step, settings, values)
        when :file then upload_options(step, settings)
        else
          PluginCheck.run(step.config, entry, @context) unless step.config.is_a?(Vagrant::Config::Section)
          @context.with_references(values)
        end
      end

      def upload_options(step, settings)
        source, destination = %i[source destination].map do |name|
          text = @context.plain(settings[name], settings.place(name)).to_s
          next text unless text.empty?

          @context.error("a file step needs #{name}:", step.where, 'For example: source: "app.conf", destination: "app.conf"')
        end
        { source: source && upload_source(source, settings.place(:source)), destination: destination }
      end

      # A final "/." means the folder's contents, and so stays.
      def upload_source(written, where)
        path = @context.absolute(written)
        if @context.kind_of_path(path) == :missing
          @context.error("the source '#{written}' does not exist", where,
                         @context.nearest_file(path, "Create #{path}, or correct the path."))
        end
        written.end_with?("/.") ? "#{path}/." : path
      end
    end
  end
end
