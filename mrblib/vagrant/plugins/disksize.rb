module Vagrant
  module Plugins
    # `config.disksize.size`, which is `config.vm.disk :disk, primary: true` by another name.
    class Disksize < Config::Section
      settings %i[size]

      def __amend(row, context)
        size = __settings[:size] or return
        size = "#{size}MB" if size.to_s.match?(/\A\d+\z/)
        options = Config::Record.new(__record.place(:size), { size: size, primary: true })
        primary = Vprov::Export::Disks.new(context).of([Config::VM::Disk.new(:disk, options)])
        others = row[:spec][:disks].reject { |disk| disk[:options][:values].assoc("primary")&.at(1) }
        row[:spec][:disks] = others + primary
      end
    end
  end
end
