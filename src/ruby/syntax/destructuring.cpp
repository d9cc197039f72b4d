// mruby takes only an Array apart, and never asks an object for its `to_ary`.

#include "ruby/syntax/rewriter.h"

namespace vprov::ruby::syntax {

Node* Rewriter::rewrite_multiple_assignment(Node* assignment) {
  Node*& value = after(assignment, 2);
  if (kind_of(value) == Kind::array || kind_of(value) == Kind::splat) return assignment;
  const mrb_sym whole = hidden_variable("whole");
  value = build_.helper("parts_of", {build_.assign(local(whole), value)});
  return build_.node(Kind::sequence, {assignment, local(whole)});
}

// A block cannot tell whether it got one argument or one and a nil, so it can only refuse such an object.
Node* Rewriter::check_block_parameters(Node* block) {
  Node* const parameters = parameters_of(block);
  Node* const required = parameters == nullptr ? nullptr : item(parameters, 0);
  if (length_of(required) < 2) return block;
  Node* const first = item(required, 0);
  Node* const second = item(required, 1);
  if (kind_of(first) != Kind::parameter || kind_of(second) != Kind::parameter) return block;

  Node* const check = build_.helper("refuse_to_ary", {local(symbol_in(first->cdr))});
  Node* const guard = build_.node(Kind::either, {local(symbol_in(second->cdr))}, check);
  body_of(block) = build_.node(Kind::sequence, {guard, body_of(block)});
  return block;
}

}  // namespace vprov::ruby::syntax
