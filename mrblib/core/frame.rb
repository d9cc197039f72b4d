module Vprov
  # What `caller_locations` lists.
  Frame = Struct.new(:path, :lineno, :label) do
    def self.parse(text)
      _, path, line, label = /\A(.*):(\d+):in `(.*)'\z/m.match(text).to_a
      new(path, line.to_i, label)
    end

    def absolute_path = path
    def base_label = label
    def to_s = "#{path}:#{lineno}:in `#{label}'"
  end
end
