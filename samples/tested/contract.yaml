handlers:
  mail:
    fake:
      declare: |
        data class Message(val from: String, val body: String)
        effect mail { fun inbox(): List<Message>; fun send(to: String, body: String): Boolean }
      answers:
        inbox: [{from: ana@example.com, body: My refund is overdue}, {from: cy@example.com, body: Thanks}]
        send: true
allow:
  mail.*: {}
