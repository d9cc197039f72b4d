require "vagrant/vagrant"
%w[requests task machine environment communicator settings provisioner_job trigger_job].each do |name|
  require "vprov/runtime/#{name}"
end

module Vprov
  # Runs the steps that are written in Ruby: plugins and triggers. src/steps/types/ruby.cpp is the other end.
  module Runtime
    @tasks = {}
    @jobs = {}
    @counts = Hash.new(0)
    @entries = {}

    class << self
      # The file's machines by name, as ResolvedConfig::Entry. Empty if it could not be read.
      attr_reader :entries
      attr_accessor :root

      # Forgets the jobs of an earlier export.
      def begin_export(resolved, root)
        @root = root
        @entries = resolved.entries.to_h { |entry| [entry.machine.name, entry] }
        [@jobs, @counts].each(&:clear)
      end

      # Returns the handle by which a step finds `job` again, also in a later run.
      def register(kind, where, job)
        title = "#{kind} #{where}"
        "#{title} #{@counts[title] += 1}".tap { |handle| @jobs[handle] = job }
      end

      # The first message for an id starts its task. Returns the task's next request, or how it ended.
      def resume(id, message)
        task = (@tasks[id] ||= Task.new(message, job_for(message["step"])))
        Vprov.without_time_limit { task.resume(message) }
      end

      def alive?(task) = @tasks.value?(task)

      # Where a program is on the workstation, or nil.
      def find_program(name)
        return Vagrant::Util::Which.which(name) unless name.include?("/")

        File.expand_path(name, root).then { |path| path if File.file?(path) && File.executable?(path) }
      end

      def drop(id)
        @tasks.delete(id)
        nil
      end

      private

      # A stored hook may have outlived its line.
      def job_for(step) = @jobs[step["handle"]] || ProvisionerJob.new(step["type"].to_sym, nil)
    end
  end
end
