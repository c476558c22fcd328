openapi: 3.0.3
info: {title: Login, version: "1"}
security: [{login: []}]
components:
  securitySchemes: {login: {type: http, scheme: basic}}
  schemas:
    User: {type: object, properties: {name: {type: string}}}
paths:
  /user:
    get:
      operationId: user
      responses:
        "200": {description: Found, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        "204": {description: Nobody}
  /name:
    get:
      operationId: name
      parameters: [{name: empty, in: query, schema: {type: boolean}}]
      responses:
        "204": {description: Nobody}
        "200": {description: Found, content: {text/plain: {}}}
