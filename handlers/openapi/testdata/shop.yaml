openapi: 3.0.3
info: {title: Shop, version: "1"}
servers: [{url: /v1}]
security: [{other: []}, {token: []}]
paths:
  /items/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: get
      parameters:
        - {name: id, in: query, schema: {type: integer}}
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: csv, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: rest, in: query, schema: {type: object}}
        - {name: json, in: query, content: {application/json: {schema: {type: object}}}}
        - {name: Version, in: header, schema: {type: string, default: 2025-09-03}}
        - {name: Tenant, in: header, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string}}
      security: [{query: [], cookie: []}]
      responses: {200: {description: it, content: {application/json: {schema: {$ref: '#/components/schemas/Item'}}}}}
    put:
      operationId: put
      requestBody: {$ref: '#/components/requestBodies/Item'}
      responses: {204: {description: done}}
    delete:
      security: []
      responses: {204: {description: done}}
  /at/{point}/{ids}:
    get:
      operationId: styled
      parameters:
        - {name: point, in: path, required: true, style: matrix, explode: true, schema: {type: object}}
        - {name: ids, in: path, required: true, style: label, schema: {type: array, items: {type: integer}}}
      security: [{login: []}]
      responses: {200: {description: it, content: {image/png: {}}}}
  /form:
    post:
      operationId: form
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {type: object}}}}
      responses: {200: {description: it}}
    put:
      operationId: upload
      requestBody:
        content: {multipart/form-data: {schema: {type: object, properties: {file: {type: string, format: binary}}}}}
      responses: {200: {description: it}}
    patch:
      operationId: bytes
      requestBody: {content: {application/octet-stream: {}}}
      responses: {200: {description: it}}
components:
  requestBodies:
    Item: {required: true, content: {application/xml: {}, application/json: {schema: {$ref: '#/components/schemas/Item'}}}}
  schemas:
    Item:
      type: object
      required: [id, count]
      properties:
        id: {type: integer, readOnly: true}
        count: {type: integer, minimum: 0, exclusiveMinimum: true}
        note: {type: string, nullable: true}
        parts: {type: array, items: {$ref: '#/components/schemas/Item'}}
  securitySchemes:
    token: {type: http, scheme: bearer}
    login: {type: http, scheme: basic}
    other: {type: apiKey, in: header, name: X-Other}
    query: {type: apiKey, in: query, name: key}
    cookie: {type: apiKey, in: cookie, name: sid}
