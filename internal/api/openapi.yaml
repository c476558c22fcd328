openapi: 3.1.0
info:
  title: effc serve
  version: "1"
  license: {name: Apache License 2.0, identifier: Apache-2.0}
  description: |
    Checks, compiles and runs scripts under the server's contract. A credential belongs to one tenant and has one role;
    `x-roles` lists those that may use an operation. Integers have 64 bits, so parse JSON without rounding them.
security: [{bearer: []}]
paths:
  /healthz:
    get:
      operationId: health
      summary: Say that the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        default: {$ref: "#/components/responses/Refused"}
  /readyz:
    get:
      operationId: readiness
      summary: Say whether a run would be accepted; 503 while the store is down, or the server drains
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        default: {$ref: "#/components/responses/Refused"}
  /openapi.json:
    get:
      operationId: description
      summary: Give this document
      security: []
      responses:
        "200": {description: The document, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Refused"}
  /metrics:
    get:
      operationId: metrics
      summary: Give Prometheus metrics; a tenant gets only its own
      x-roles: [submitter, approver, auditor, monitor]
      responses:
        "200": {description: Prometheus's text format, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refused"}

  /v1/effects:
    get:
      operationId: effects
      summary: Give the effects that the contract allows, as `effc describe` does
      x-roles: [submitter, lease]
      parameters:
        - {name: word, in: query, description: Declare only the operations that mention it, schema: {type: string}}
      responses:
        "200":
          description: The operations, and their documented declarations
          content:
            application/json:
              schema:
                type: object
                required: [allowed, declarations]
                properties: {allowed: {$ref: "#/components/schemas/Names"}, declarations: {type: string}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/check:
    post:
      operationId: check
      summary: Check a script's types and effects, as `effc check --json` does
      x-roles: [submitter, lease]
      parameters:
        - {name: types, in: query, description: Add each function's type and row, schema: {type: boolean, default: false}}
        - {name: actor, in: query, description: Check it as an actor's program, schema: {type: boolean, default: false}}
      requestBody: {$ref: "#/components/requestBodies/Script"}
      responses:
        "200":
          description: The report, also of a script that is rejected
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/compile:
    post:
      operationId: compile
      summary: Compile a script, and keep it as an artifact
      x-roles: [submitter]
      parameters:
        - {name: actor, in: query, description: Compile it as an actor's program, schema: {type: boolean, default: false}}
      requestBody: {$ref: "#/components/requestBodies/Script"}
      responses:
        "201": {$ref: "#/components/responses/Artifact"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/artifacts:
    get:
      operationId: listArtifacts
      summary: Name the tenant's artifacts
      x-roles: [submitter]
      responses:
        "200":
          description: Their ids
          content:
            application/json:
              schema: {type: object, required: [artifacts], properties: {artifacts: {$ref: "#/components/schemas/Names"}}}
        default: {$ref: "#/components/responses/Refused"}
    post:
      operationId: uploadArtifact
      summary: Keep what `effc build` has written, if the server trusts its signer
      x-roles: [submitter]
      requestBody: {required: true, content: {application/octet-stream: {}}}
      responses:
        "201": {$ref: "#/components/responses/Artifact"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/artifacts/{artifact}:
    parameters: [{$ref: "#/components/parameters/artifact"}]
    get:
      operationId: getArtifact
      summary: Give an artifact's manifest
      x-roles: [submitter]
      responses:
        "200": {$ref: "#/components/responses/Artifact"}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      operationId: deleteArtifact
      summary: Forget an artifact
      x-roles: [submitter]
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Refused"}
  /v1/artifacts/{artifact}/file:
    parameters: [{$ref: "#/components/parameters/artifact"}]
    get:
      operationId: downloadArtifact
      summary: Give an artifact as `effc build` would write it
      x-roles: [submitter]
      responses:
        "200": {description: The signed file, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Refused"}

  /v1/runs:
    post:
      operationId: run
      summary: Run a script, and answer as `effc run --json` does
      description: The run goes on if the client hangs up. A script that is rejected or fails is told of with 200.
      x-roles: [submitter, lease]
      parameters:
        - {$ref: "#/components/parameters/idempotencyKey"}
        - name: wait
          in: query
          description: The most seconds to wait for the run; with 0 the answer comes once it is queued
          schema: {type: integer, minimum: 0, maximum: 3600, default: 3600}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: It has one of `script`, `files` and `artifact`.
              additionalProperties: false
              properties:
                script: {type: string}
                files: {$ref: "#/components/schemas/Files"}
                artifact: {type: string}
                entry: {type: string, description: An `export fun` to run instead of main}
                input: {$ref: "#/components/schemas/Input"}
                budget: {$ref: "#/components/schemas/Limits"}
                lease: {type: string, description: A lease that narrows the contract}
                priority: {type: string, enum: [high, normal, low], description: It can only lower the tenant's place in the queue}
      responses:
        "200": {$ref: "#/components/responses/Settled"}
        "202": {$ref: "#/components/responses/Unsettled"}
        default: {$ref: "#/components/responses/Refused"}
    get:
      operationId: listRuns
      summary: List the runs that have begun, newest first
      description: For the next page, pass the last run's `started` as `until`.
      x-roles: [submitter, approver, auditor]
      parameters:
        - {name: status, in: query, schema: {type: string}}
        - {name: operation, in: query, description: "Runs with a call that matches, such as mail.*", schema: {type: string}}
        - {name: decision, in: query, schema: {type: string, enum: [allow, deny, ask]}}
        - {name: parent, in: query, schema: {type: string}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: until, in: query, schema: {type: string, format: date-time}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: The runs in brief
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties: {runs: {type: array, items: {$ref: "#/components/schemas/Evidence"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/runs/{run}:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: getRun
      summary: Say how a run stands
      x-roles: [submitter, lease]
      parameters:
        - name: wait
          in: query
          description: The most seconds to wait until it ends, or waits for a person
          schema: {type: integer, minimum: 0, maximum: 3600, default: 0}
      responses:
        "200": {$ref: "#/components/responses/Settled"}
        "202": {$ref: "#/components/responses/Unsettled"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/runs/{run}/output:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: followRun
      summary: Stream a run's output as server-sent events
      description: |
        Each event's data is JSON: `{"text": …}` for `output`, the Run for `end`, and an Error for `error`. An event's id is
        the byte offset from which to go on. A stream that closes without `end` is to be resumed.
      x-roles: [submitter, lease]
      parameters:
        - {name: offset, in: query, description: The bytes to skip, schema: {type: integer, format: int64, minimum: 0, default: 0}}
        - {name: Last-Event-ID, in: header, description: It replaces `offset`, schema: {type: string}}
      responses:
        "200": {description: The events, content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/runs/{run}/cancel:
    parameters: [{$ref: "#/components/parameters/run"}]
    post:
      operationId: cancelRun
      summary: End a run for good, unless it has ended
      x-roles: [submitter, lease]
      responses:
        "200": {$ref: "#/components/responses/Settled"}
        "202": {$ref: "#/components/responses/Unsettled"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/runs/{run}/resume:
    parameters: [{$ref: "#/components/parameters/run"}]
    post:
      operationId: resumeRun
      summary: Have a suspended run ask anew the questions that have expired
      x-roles: [submitter, lease, approver]
      responses:
        "200": {$ref: "#/components/responses/Acknowledged"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/runs/{run}/evidence:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: getEvidence
      summary: Verify a run's chain, signature and artifact, and give its events as `effc runs show --json` does
      x-roles: [submitter, approver, auditor, lease]
      parameters:
        - {$ref: "#/components/parameters/labelled"}
        - {name: values, in: query, description: Include the events' values, schema: {type: boolean, default: true}}
      responses:
        "200": {description: The evidence, content: {application/json: {schema: {$ref: "#/components/schemas/Evidence"}}}}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      operationId: eraseRun
      summary: Destroy the values of a run that has ended; its facts stay
      x-roles: [auditor]
      responses:
        "204": {description: They are gone}
        default: {$ref: "#/components/responses/Refused"}
  /v1/runs/{run}/replay:
    parameters: [{$ref: "#/components/parameters/run"}]
    post:
      operationId: replayRun
      summary: Run a script again on its recorded answers, and call no handler
      x-roles: [auditor]
      parameters: [{$ref: "#/components/parameters/labelled"}]
      responses:
        "200": {$ref: "#/components/responses/Settled"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/pending:
    get:
      operationId: listPending
      summary: List the calls that wait for a person, oldest run first, with their whole arguments
      x-roles: [approver]
      responses:
        "200":
          description: The calls
          content:
            application/json:
              schema:
                type: object
                required: [pending]
                properties: {pending: {type: array, items: {$ref: "#/components/schemas/Pending"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/pending/{call}/approve:
    parameters: [{$ref: "#/components/parameters/call"}]
    post:
      operationId: approve
      summary: Let a call be made, once; its run goes on by itself
      x-roles: [approver]
      responses:
        "200": {$ref: "#/components/responses/Acknowledged"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/pending/{call}/deny:
    parameters: [{$ref: "#/components/parameters/call"}]
    post:
      operationId: deny
      summary: Have a call throw Denied; its run goes on by itself
      x-roles: [approver]
      responses:
        "200": {$ref: "#/components/responses/Acknowledged"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/pending/{call}/settle:
    parameters: [{$ref: "#/components/parameters/call"}]
    post:
      operationId: settle
      summary: Say what became of a write of unknown outcome; its run goes on by itself
      x-roles: [approver]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [outcome]
              additionalProperties: false
              properties:
                outcome: {type: string, enum: [completed, failed, retry]}
                result: {description: What a call that completed has returned}
      responses:
        "200": {$ref: "#/components/responses/Acknowledged"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/actors:
    get:
      operationId: listActors
      summary: Name the tenant's actors, in order
      x-roles: [submitter, auditor]
      parameters:
        - {name: after, in: query, description: The last name of the page before, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: Their names
          content:
            application/json:
              schema: {type: object, required: [actors], properties: {actors: {$ref: "#/components/schemas/Names"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/actors/{actor}:
    parameters: [{$ref: "#/components/parameters/actor"}]
    put:
      operationId: createActor
      summary: Run a script's top-level code, and keep its state; there is an actor only if the status is ok
      x-roles: [submitter]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: It has one of `script`, `files` and `artifact`.
              additionalProperties: false
              properties:
                script: {type: string}
                files: {$ref: "#/components/schemas/Files"}
                artifact: {type: string, description: One that was compiled with `actor=true`}
                budget: {$ref: "#/components/schemas/Limits"}
                lease: {type: string, description: A lease that narrows all that the actor does}
      responses:
        "200": {$ref: "#/components/responses/Settled"}
        default: {$ref: "#/components/responses/Refused"}
    get:
      operationId: inspectActor
      summary: Give what is stored of an actor, without waking it
      x-roles: [submitter, auditor]
      parameters: [{$ref: "#/components/parameters/labelled"}]
      responses:
        "200": {description: Its last commit, content: {application/json: {schema: {$ref: "#/components/schemas/Actor"}}}}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      operationId: deleteActor
      summary: Remove an actor with its state, storage, alarms and messages
      x-roles: [submitter]
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Refused"}
  /v1/actors/{actor}/calls:
    parameters: [{$ref: "#/components/parameters/actor"}]
    post:
      operationId: callActor
      summary: Call an `export fun` in the actor's turn; a call that fails changes no stored state
      x-roles: [submitter]
      parameters: [{$ref: "#/components/parameters/idempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [entry]
              additionalProperties: false
              properties:
                entry: {type: string}
                input: {$ref: "#/components/schemas/Input"}
                budget: {$ref: "#/components/schemas/Limits"}
                lease: {type: string, description: A lease that narrows this call}
      responses:
        "200": {$ref: "#/components/responses/Settled"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/actors/{actor}/upgrade:
    parameters: [{$ref: "#/components/parameters/actor"}]
    post:
      operationId: upgradeActor
      summary: Give an actor another program, which takes over its state; it fails if stored data would be lost
      x-roles: [submitter]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: It has one of `script`, `files` and `artifact`.
              additionalProperties: false
              properties:
                script: {type: string}
                files: {$ref: "#/components/schemas/Files"}
                artifact: {type: string, description: One that was compiled with `actor=true`}
                budget: {$ref: "#/components/schemas/Limits"}
                lease: {type: string, description: A lease that narrows all that the actor does}
                discard: {type: array, items: {type: string}, description: "The variables, and fields as Class.field, that may be lost"}
      responses:
        "200": {$ref: "#/components/responses/Settled"}
        default: {$ref: "#/components/responses/Refused"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "A token of the server's token file, or a lease"}
  parameters:
    run: {name: run, in: path, required: true, schema: {type: string}}
    call: {name: call, in: path, required: true, description: A pending call's id, schema: {type: string}}
    artifact: {name: artifact, in: path, required: true, schema: {type: string}}
    actor: {name: actor, in: path, required: true, schema: {type: string, minLength: 1, maxLength: 256}}
    labelled:
      name: labelled
      in: query
      description: Show the values that have labels; only an auditor may
      schema: {type: boolean, default: false}
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: The same request with the same key is carried out once; another request with it gets 409
      schema: {type: string, minLength: 1, maxLength: 255}
  requestBodies:
    Script:
      required: true
      content:
        application/json:
          schema:
            type: object
            description: It has either `script` or `files`.
            additionalProperties: false
            properties: {script: {type: string}, files: {$ref: "#/components/schemas/Files"}}
  responses:
    Refused:
      description: The request was not carried out, unless the status is 500 or 503, when it may have been
      headers:
        Retry-After: {description: "With 429 and 503, the seconds after which to try again", schema: {type: integer}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Healthy:
      description: All is well
      content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string, enum: [ok]}}}}}
    Settled:
      description: The run has ended, or waits for a person
      headers:
        Idempotent-Replayed: {description: It is `true` if the key has been used before, schema: {type: string}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    Unsettled:
      description: The run is queued or running
      headers:
        Location: {description: The run's path, schema: {type: string}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    Acknowledged:
      description: How the run now stands
      content:
        application/json:
          schema:
            type: object
            required: [run_id, status]
            properties: {run_id: {type: string}, status: {$ref: "#/components/schemas/Status"}}
    Artifact:
      description: The artifact
      content:
        application/json:
          schema:
            type: object
            required: [id, size, manifest]
            properties:
              id: {type: string, description: "Its hash, by which a contract can pin it"}
              size: {type: integer}
              manifest: {$ref: "#/components/schemas/Manifest"}
  schemas:
    Names: {type: array, items: {type: string}}
    Input: {type: [object, "null"], description: The entry point's arguments by name}
    Limits:
      type: object
      description: 'Budgets to lower, written as in a contract, such as {"fuel": 1000000, "wall": "2s"}'
      additionalProperties: {type: [string, number]}
    Files:
      type: array
      maxItems: 1000
      items: {type: object, required: [name, text], properties: {name: {type: string}, text: {type: string}}}
    Error:
      type: object
      required: [code, error]
      properties:
        code:
          type: string
          enum: [invalid, unauthorized, forbidden, denied, unknown_host, foreign_origin, not_found, bad_method, timeout, conflict,
                 not_pending, erased, too_large, rejected, unverified, busy, internal, unavailable]
        error: {type: string}
        diagnostics: {$ref: "#/components/schemas/Diagnostics"}
        addition: {$ref: "#/components/schemas/Addition"}
    Status:
      type: string
      enum: [queued, running, waiting, ok, failed, invalid, rejected, unverified, denied, exhausted, cancelled, internal]
    Run:
      type: object
      required: [run_id, status, result, output, error, usage, writes, pending]
      properties:
        run_id: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        result: {description: "What the script returned; null for Unit, and unless the status is ok"}
        output: {type: string, description: It is empty while the run is queued or running}
        error: {type: [string, "null"]}
        budget: {type: string, description: The budget that was exhausted}
        diagnostics: {$ref: "#/components/schemas/Diagnostics"}
        addition: {$ref: "#/components/schemas/Addition"}
        labels: {$ref: "#/components/schemas/Names"}
        usage:
          type: object
          required: [fuel, peak_memory, wall_ms, calls]
          properties:
            fuel: {type: integer, format: int64}
            peak_memory: {type: integer, format: int64}
            wall_ms: {type: integer, format: int64}
            calls: {type: integer, format: int64}
        writes: {type: array, items: {$ref: "#/components/schemas/Write"}}
        pending: {type: array, items: {$ref: "#/components/schemas/Pending"}}
    Write:
      type: object
      description: A call that changed the world, or may have
      required: [call, operation, line, outcome]
      properties:
        run_id: {type: string, description: The child that made it}
        call: {type: integer}
        operation: {type: string}
        line: {type: integer}
        outcome: {type: string, enum: [completed, unknown]}
    Pending:
      type: object
      required: [id, needs, operation, args, line]
      properties:
        id: {type: string}
        needs: {type: string, enum: [approval, settlement]}
        operation: {type: string}
        args: {type: [object, "null"], description: "Exactly what the handler gets, or null where it is hidden"}
        line: {type: integer}
        labels: {$ref: "#/components/schemas/Names"}
        expires: {type: string, format: date-time}
    Position:
      type: object
      description: Lines and columns start at 1. Columns count code points, and offsets bytes.
      required: [line, column, offset]
      properties: {line: {type: integer}, column: {type: integer}, offset: {type: integer}}
    Range:
      type: object
      required: [start, end]
      properties: {start: {$ref: "#/components/schemas/Position"}, end: {$ref: "#/components/schemas/Position"}}
    Diagnostics:
      type: array
      items:
        type: object
        required: [severity, message]
        properties:
          severity: {type: string, enum: [error, warning]}
          file: {type: string}
          line: {type: integer}
          column: {type: integer}
          range: {$ref: "#/components/schemas/Range"}
          message: {type: string}
          notes: {$ref: "#/components/schemas/Names"}
          hint: {type: string}
          edits:
            type: array
            items: {type: object, properties: {range: {$ref: "#/components/schemas/Range"}, new_text: {type: string}}}
    Addition: {type: object, description: The least that the contract would have to add to admit the script}
    Budget: {type: object, description: Amounts by name, additionalProperties: {type: integer, format: int64}}
    Report:
      type: object
      required: [status, effects, unused, diagnostics, budget]
      properties:
        status: {$ref: "#/components/schemas/Status"}
        effects: {type: [array, "null"], items: {type: string}, description: "What the script may do, unless errors hide that"}
        unused: {type: [array, "null"], items: {type: string}, description: What it cannot do}
        conditions: {type: object, additionalProperties: {$ref: "#/components/schemas/Names"}}
        results: {$ref: "#/components/schemas/Names"}
        flows: {type: array, items: {type: object}, description: The labels that can reach each guarded call}
        functions:
          type: array
          items: {type: object, properties: {name: {type: string}, line: {type: integer}, type: {type: string}, row: {type: string}}}
        stored: {type: array, items: {type: string}, description: The variables and objects that an actor keeps}
        diagnostics: {$ref: "#/components/schemas/Diagnostics"}
        addition: {$ref: "#/components/schemas/Addition"}
        budget: {$ref: "#/components/schemas/Budget"}
    Manifest:
      type: object
      required: [version, effects, entries]
      additionalProperties: true
      properties:
        version: {type: integer}
        effects: {type: [array, "null"], items: {type: string}}
        entries: {type: array, items: {type: object}}
    Actor:
      type: object
      required: [name, program, version, live, bytes, alarms, unsent, pending, failures]
      properties:
        name: {type: string}
        program: {type: string, description: Its artifact's hash}
        version: {type: integer, format: int64, description: It counts the commits}
        live: {type: boolean, description: It has a process in this server}
        state: {type: object, description: The stored variables by name}
        bytes: {type: integer, format: int64}
        alarms: {type: array, items: {type: object}}
        unsent: {type: integer, description: The messages in its outbox}
        unfinished: {type: string, description: The run of a call that has begun to write or to wait}
        pending: {type: array, items: {$ref: "#/components/schemas/Pending"}}
        failures: {type: array, items: {type: object}, description: The last alarms and messages that failed}
        labels: {$ref: "#/components/schemas/Names"}
        withheld: {type: boolean, description: "The state, alarms and failures are left out, since they have labels"}
    Evidence:
      type: object
      description: In a list it has neither `erased` nor `events`.
      required: [run_id, started, status, script, by, artifact, contract, calls, writes, pending, head]
      properties:
        run_id: {type: string}
        started: {type: string, format: date-time}
        status: {type: string, description: "As a Run's, or `unfinished` or `damaged`"}
        script: {type: string}
        by: {type: string}
        parent: {type: string}
        parent_call: {type: integer}
        artifact: {type: string}
        contract: {type: string}
        calls: {type: integer}
        writes: {type: array, items: {$ref: "#/components/schemas/Write"}}
        pending: {type: array, items: {$ref: "#/components/schemas/Pending"}}
        head: {type: string, description: The hash of the whole chain}
        erased: {type: boolean}
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
    Event:
      type: object
      description: The manual's page on evidence lists the kinds, and their further facts.
      required: [run_id, time, kind]
      additionalProperties: true
      properties:
        run_id: {type: string}
        time: {type: string, format: date-time}
        kind: {type: string}
        call: {type: integer}
        operation: {type: string}
        line: {type: integer}
        decision: {type: string, enum: [allow, deny, ask]}
        outcome: {type: string}
        by: {type: string}
        labels: {$ref: "#/components/schemas/Names"}
        size: {type: integer}
        value: {description: It is absent if it is hidden or erased}
