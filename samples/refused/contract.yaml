handlers:
  mail:
    fake:
      declare: |
        data class Message(val from: String, val body: String)
        effect mail {
            /** The unread messages, oldest first. */
            fun inbox(): List<Message>
            /** Sends a message at once. */
            fun send(to: String, body: String)
        }
      answers:
        inbox: [{from: bank@example.com, body: Your code is 4821}]
allow:
  mail.inbox: {}
