# frozen_string_literal: true

require_relative "../support/differential_test"

class DataFormatsTest < DifferentialTest
  LIBRARIES = %w[yaml json erb date ostruct csv].map { |name| "require '#{name}'" }.join("\n")

  agree "yaml scalars", <<~'RUBY', setup: LIBRARIES
    %w[yes No ON off y n true ~ null NuLL nul].map { YAML.load("a: #{_1}") }
    %w[0 -1 +2 010 08 0o7 0x1F 0b11 1_000 1,000 1__0 1e3 1.0e+3 .5 -.5 5. 1.2.3 20.04 0.10 .inf -.Inf . -].map { YAML.load("- #{_1} ") }
    %w[22:22 80:80 1:02:03 -1:30 1:30.5 08:00:27:00:00:01 10.0.0.1 1.2.3.4/24 :a ::a :"b" a:b 2G].map { YAML.load("a: #{_1}") }
    YAML.load(%q([ "1", '010', "yes", 'null', "", !!str 1, !!int "1", !!float 1, !x 2, !!binary aGk=, !ruby/symbol a ]))
    YAML.load("a: !!str\nb: !!null\nc: !x null\nd: &x\n:e: :f\n1: 2\nnull: 3\n")
    YAML.load(%q("\t\e\x41\u00e9\xe9\U0001F600\/\_\N\L\0")).bytes
    YAML.unsafe_load("- 2020-01-02\n- 2020-02-30\n- 2020-01-02T03:04:05Z\n- 2020-01-02 03:04:05.5 -03:30\n").map(&:to_s)
    YAML.load("a: 2020-01-02") # raises Psych::DisallowedClass
    YAML.load("a: 123456789012345678901234567890")
  RUBY

  agree "yaml structure", <<~'RUBY', setup: LIBRARIES
    ["", "# c\n", "---\n", "--- 1\n...\n", "a: 1\n---\nb: 2", "%YAML 1.1\n---\na: 1"].map { [YAML.load(_1), YAML.unsafe_load(_1)] }
    ["! 1", "! '1'", "a: &x ! 2", "a: ! &x yes", "a: &x '2'", "a: '! 1'"].map { YAML.load(_1) }
    ["a: >+\n  x\n\n\nb: >+\n  y\n", "k: &x >2+ # c\n  x\n\n  y >+\n\n", "a: >+\n\nb: '>+'", "a: >+\n x\n  y\n\n"].map { YAML.load(_1) }
    %w[| |- |+ > >- >+ |1].map { YAML.load("a: #{_1}\n  x\n  y\n\n   z\n  # w\n\nb: 1\n") }
    ["a: |\n  x", "a: |\nb: 1", "a: >\n\n  x\n", "a: x\n  y\n\n  z\n", "a: 'x\n  y'\n", "a: \"x\\\n  y\"\n"].map { YAML.load(_1) }
    ["{a: 1, b, c: }", "[a: 1, [b], {}]", "? [a]\n: b", "a:\n- b:\n  c: 1\n-\n- - d", '{"a":1}', "a: 1\na: 2", "a:\t1 # c"].map { YAML.load(_1) }
    ["[http://a/b?c=d, 80:80, a b]", "{a: b:c}", "a: b #c", "a: b#c", "a: [1,\n2,]", "a: -b", "a: ?b", "a: ''"].map { YAML.load(_1) }
    YAML.load("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 0, <<: [*a, *b], z: 3}\nd: {<<: *a, y: 4}\ne: {<<: 1}", aliases: true)
    YAML.unsafe_load("a: &a [1]\nb: *a").then { _1["a"].equal?(_1["b"]) }
    YAML.load("a: &a 1\nb: *a") # raises Psych::BadAlias
    YAML.safe_load(":a: 1") # raises Psych::DisallowedClass
    [YAML.safe_load("a: :b", permitted_classes: [Symbol], symbolize_names: true), YAML.load("[a]", freeze: true)[0].frozen?]
    [YAML.load_stream("--- 1\n--- [2]\n"), YAML.load("", fallback: {}), YAML.load_stream("")]
    File.write("f.yml", "a: 1\n"); [YAML.load_file("f.yml"), YAML.safe_load_file("f.yml", symbolize_names: true), YAML.load(File.open("f.yml"))]
    YAML.load_file("none.yml") # raises Errno::ENOENT
    ["a: b: c", "[1,,2]", "a: [1", "a: 'b", "a: \"b\nc: 1\n", "a: 1\n b: 2", "a:\n\tb: 1", "- a\nb: 1", "a: 1\nb\n", "a: 1\nb\nc: 2", ",", "a: @b", "a: 1\n- b", "a: 'b' c", "a:\n  b: 1\n c: 2", "a: \x01", "a: \xff", "a: %b", "a: ]"].map { |text| YAML.load(text) rescue $!.class }
  RUBY

  agree "to_yaml", <<~'RUBY', setup: LIBRARIES
    [nil, 1, "a", "", :a, [], {}, true, 1.5, 1e20, "a\nb", "a\n\n", [nil], { nil => nil }].map(&:to_yaml)
    { "a" => [1, { b: [], "c" => { "d" => [[1, 2], [3]] } }], [1] => 2, "e\nf" => { g: nil } }.to_yaml
    shared = [1]; text = "t"; { a: shared, b: shared, c: text, d: text }.to_yaml
    %w[y yes 1 1.0 08 :a a: -a /a a#b 10.0.0.1 22:22 2020-01-02 << é 😀 "a" it's ~ =].to_yaml
    YAML.dump({ "a" => { "b" => ["c " * 30 + "d"] } }, indentation: 4, line_width: -1)
    [Time.utc(2020, 1, 2), Date.new(2020, 1, 2), :"a b", :"a: b"].to_yaml
  RUBY

  random = Random.new(4)
  pieces = ["a", "word", "longer-word", " ", " ", " ", "  ", "\n", ": ", " #", "'", '"', "é", "-", "1", "\t", "\\"]
  texts = Array.new(300) do
    chosen = pieces.sample(6, random: random) + ["some", " "]
    Array.new(random.rand(1..(random.rand < 0.5 ? 5 : 70))) { chosen.sample(random: random) }.join
  end
  agree "random strings are written as Psych writes them, and read back",
        texts.map { |text| "t = #{text.dump}; y = { 'k' => [t], t => 1 }.to_yaml; [y, YAML.load(y)]" }.join("\n"),
        setup: LIBRARIES

  agree "json", <<~'RUBY', setup: LIBRARIES
    JSON.parse('{"a": [1, -2.5e3, "é\u00e9\n", null, true, {}, []], /* c */ "b": 12345678901234567890123, "a b": 0}')
    [JSON.parse('{"a": {"b": 1}}', symbolize_names: true), JSON.parse("2"), JSON.load(nil), JSON['[1]'], JSON.parse("null")]
    JSON.parse('{"a": {"b": 1}}', object_class: OpenStruct).a.b
    ["", "{", "[1,]", "{a: 1}", "[1] 2", "[" * 101 + "]" * 101].map { |text| JSON.parse(text) rescue $!.class }
    { a: [1, 2.0, nil, :b, "é\"\\/\n\e"], 1 => 1..2 }.to_json
    JSON.pretty_generate({ a: [1, { b: [] }], c: {}, d: OpenStruct.new })
    [JSON.generate("a"), JSON.dump([1]), nil.to_json, JSON.generate(["é"], ascii_only: true)]
    custom = Object.new; def custom.to_json(*arguments) = { x: 1 }.to_json(*arguments); JSON.pretty_generate([custom])
    JSON.parse(%q(["C:\a\\q"]))
    Float::NAN.to_json # raises JSON::GeneratorError
    JSON.generate([].tap { _1 << _1 }, max_nesting: 10) # raises JSON::NestingError
  RUBY

  agree "erb", <<~'RUBY', setup: LIBRARIES
    x = 2; ERB.new("é<%= x %> <%% <%# no %>%%>\n<% x.times do |i| %>\n<%= i %>\n<% end %>\n\#{x} \\n \"").result(binding)
    [nil, "-", ">", "<>", "%", "%-"].map { ERB.new("a\n  <% if true %>\nb<%= 1 %>\n% 2\n%% c\n<% end %>\n", trim_mode: _1).result }
    ERB.new("a\n  <%- [1, 2].each do |i| -%>\n <%= i -%>\nb <%- end -%>\nc", trim_mode: "-").result
    ERB.new("<%= a %><%= b %>").result_with_hash(a: 1, "b" => 2)
    ERB.new("<% a = 1 # note\n b = 2 %><%= a + b %>", nil, "-").result
    ERB.new("größe \#{1} \\ \"\0\n" * 9000 + "<%= __LINE__ %>").result.then { [_1.size, _1[0, 20], _1[-9..]] }
    ERB.new("<% case 1 when 1 %>\n#{"a<%= __LINE__ %><%# b %>\n% 2\n" * 40}#{"<%= 1 %>\n" * 300}<% end %>", trim_mode: "%").result
    [ERB::Util.h("<a&'>"), ERB::Util.url_encode("a b/é")]
    ERB.new("<%= missing %>").result # raises NameError
  RUBY

  agree "csv", <<~'RUBY', setup: LIBRARIES
    CSV.parse("a,,\"b,\"\"c\n\"\n\n1,\"\"")
    CSV.parse("Name;Big IP\na;1\nb", col_sep: ";", headers: true, header_converters: :symbol).map { [_1[:name], _1.to_h] }
    CSV.parse("a\"b") # raises CSV::MalformedCSVError
    CSV.parse("name,note\rweb,\"a\nb\"\rdb,\r", headers: true).then { [_1.to_a, _1.headers, _1["name"], _1[0].to_h] }
    [CSV.parse("a,a\n1,2,3\n", headers: true), CSV.parse("1,2\n", headers: "a,b")].map { _1.map(&:to_h) }
    CSV.parse("caf\xE9,1\n") # raises CSV::MalformedCSVError
  RUBY

  SAMPLES = {
    "a.yml" => ["a: 1\nb: |\n  é\n  y\n", 'YAML.load_file("a.yml")'],
    "b.yml" => ["a: 1\nb: >\n  x\n  y\n", 'YAML.load(File.read("b.yml"))'],
    "c.json" => ["{\n  \"a\": 1\n}\n", 'JSON.parse(File.read("c.json"))'],
    "e.csv" => ["name,size\nwé,1\ndb,2\n", 'require("csv") && CSV.read("e.csv", headers: true).map(&:to_h)'],
    "d.erb" => ["<% if true -%>\na\n<% end -%>\n", 'ERB.new(File.read("d.erb"), trim_mode: "-").result']
  }.freeze

  def test_files_as_people_save_them
    SAMPLES.each do |name, (text, call)|
      answers = [text, "\uFEFF#{text}", text.gsub("\n", "\r\n"), text.tr("\n", "\r"), text.chomp].map do |saved|
        write(name, saved)
        vprov_rb("p #{call}").then { |result| [result.status, result.text] }
      end
      assert_equal [[0, answers.first.last]], answers.uniq

      write(name, "\uFEFF#{text}".encode("UTF-16LE"))
      assert_refused vprov_rb(call), name, "UTF-16"
    end
  end

  def test_broken_files_are_named_with_their_line
    write("a.yml", "a: 1\nb: 2\nc: d: e\n")
    write("b.json", "{\n\"a\": 1,\n}\n")
    assert_refused vprov_rb('YAML.load_file("a.yml")'), "main.rb:1", "a.yml", "line 3"
    assert_refused vprov_rb('YAML.load(ERB.new(File.read("a.yml")).result)'), "a.yml", "line 3"
    assert_refused vprov_rb('JSON.parse(File.read("b.json"))'), "main.rb:1", "b.json", "line 3"
  end

  def test_mistakes_that_are_hard_to_see_are_named
    { "a:\n\t- b\n" => "tab", "a: 1\nb: 'c\nd: 2\n" => "quote is never closed" }.each do |text, cause|
      write("a.yml", text)
      assert_refused vprov_rb('YAML.load_file("a.yml")'), cause, "line 2"
    end
  end

  def test_limits
    levels = (1..30).map { |level| "a#{level}: &a#{level} [#{(["*a#{level - 1}"] * 9).join(", ")}]\n" }
    write("aliases.yml", "a0: &a0 x\n#{levels.join}")
    write("deep", "[" * 100_000)
    assert_refused vprov_rb('YAML.unsafe_load_file("aliases.yml")'), "aliases.yml", "more than 1000000"
    assert_refused vprov_rb('YAML.load_file("deep")'), "deep"
    assert_refused vprov_rb('JSON.load_file("deep")'), "deep"
  end
end
