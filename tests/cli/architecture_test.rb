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
end
