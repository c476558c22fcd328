handlers:
  actor: {actor: {}}
  mail: {fake: {declare: "effect mail { fun send(to: String, body: String) }"}}
auto_import: true
allow:
  actor.*: {}
  actor.send: {when: args.to == "ledger"}
  mail.send: {max_calls: 1}
