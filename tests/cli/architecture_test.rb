# frozen_string_literal: true

require_relative "../support/project_test"

class ArchitectureTest < Minitest::Test
  ROOT = ProjectTest::ROOT
  ROWS = File.read("#{ROOT}/docs/architecture.md", encoding: "UTF-8").scan(/^\| `([\w\/]+)` \|.*\|(.*)\|$/)
  ALLOWED = ROWS.to_h { |folder, includes| [File.basename(folder), includes.scan(/\w+/)] }

  def reach(name) = [name, *ALLOWED.fetch(name).flat_map { |other| reach(other) }]

  def test_includes_point_only_the_way_that_the_page_says
    assert_equal Dir["#{ROOT}/src/*/"].map { File.basename(_1) }.sort, (ALLOWED.keys - ["providers"]).sort
    ROWS.each do |folder, _|
      Dir["#{ROOT}/#{folder}/**/*.{h,cpp}"].each do |file|
        included = File.binread(file).scan(%r{^#include "(\w+)/}).flatten & ALLOWED.keys
        assert_empty included - reach(File.basename(folder)), file
      end
    end
  end

  WRITES = /\b(?:fmt::v?print|std::(?:cout|cerr|clog)|f?puts|putchar|fputc|v?[fd]?printf|fwrite|perror|mrb_p|
            mrb_print_\w+|std(?:out|err)_\w*sink\w*)\b *[(<:>)]|write\w*\((?:STD(?:OUT|ERR)_FILENO|[12],)/x

  def sources_with(pattern)
    Dir.glob("{src,providers}/**/*.{h,cpp}", base: ROOT).select do |file|
      File.binread("#{ROOT}/#{file}").gsub(%r{//.*|"(?:\\.|[^"\\\n])*"}, "").match?(pattern)
    end.map { File.basename(_1, ".*") }.uniq.sort
  end

  # The log masks each message, a build tool and the helpers know no secret, and `terminal` is that of `vprov ssh`.
  def test_only_one_file_writes_to_standard_output_and_error
    assert_empty sources_with(WRITES) -
                 %w[output log compile_mrblib pack_attributes run_virtiofsd share_folder terminal udp_outlet]
  end

  # Each of these masks before it encodes, or prints what must stay whole.
  def test_few_files_print_without_masking
    assert_empty sources_with(/\bprint_verbatim\(/) -
                 %w[output console footer json_parts line_printer machine_readable init plan plugin ssh version]
  end
end
