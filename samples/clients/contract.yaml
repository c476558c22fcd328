handlers:
  mail:
    fake:
      declare: "effect mail { fun send(to: String, body: String): Boolean }"
      answers: {send: true}
auto_import: true
allow:
  mail.send: {ask: true}
