openapi: 3.1.0
info:
  title: svmpool
  version: 0.1.0
  description: >
    Trains support vector machines on a pool of accelerators. Upload a dataset, submit a job, wait
    for it, and predict with its model. A query parameter that is not listed here is refused.
security:
  - bearer: []

paths:
  /v1/datasets:
    post:
      operationId: createDataset
      summary: Upload a dataset
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/name"
        - name: from
          in: query
          description: >
            With no body: read this stored table again as a new dataset. Its options stay, except
            those given here.
          schema: {type: string}
        - name: append_to
          in: query
          description: >
            The new dataset is this one's rows and then the body's. The earlier rows are not stored
            again. A table keeps its options, except those given here.
          schema: {type: string}
        - $ref: "#/components/parameters/table_label"
        - $ref: "#/components/parameters/table_id"
        - $ref: "#/components/parameters/table_weight"
        - $ref: "#/components/parameters/table_group"
        - $ref: "#/components/parameters/table_time"
        - $ref: "#/components/parameters/table_ignore"
        - $ref: "#/components/parameters/table_numbers"
        - $ref: "#/components/parameters/table_categories"
        - $ref: "#/components/parameters/table_dates"
        - $ref: "#/components/parameters/table_text"
        - $ref: "#/components/parameters/table_missing"
        - $ref: "#/components/parameters/table_not_missing"
        - $ref: "#/components/parameters/table_keep_case"
        - $ref: "#/components/parameters/table_bad_rows"
        - $ref: "#/components/parameters/table_header"
        - $ref: "#/components/parameters/table_skip_lines"
        - $ref: "#/components/parameters/table_total"
        - $ref: "#/components/parameters/table_decimal"
        - $ref: "#/components/parameters/table_date_order"
        - $ref: "#/components/parameters/table_delimiter"
        - $ref: "#/components/parameters/table_charset"
      requestBody: {$ref: "#/components/requestBodies/Rows"}
      responses:
        "201":
          description: Stored. Each upload gets a new id; equal uploads share one file.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Dataset"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listDatasets
      summary: List datasets, newest first
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/q"
        - name: originals
          in: query
          description: Leave out each dataset that was read `from` another that is still stored.
          schema: {type: boolean, default: false}
        - name: sha256
          in: query
          description: Only datasets whose upload, as it was sent, had this hash.
          schema: {type: string, pattern: "^[0-9a-fA-F]{64}$"}
        - $ref: "#/components/parameters/page_size"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/Dataset"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/datasets/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getDataset
      summary: Describe a dataset
      responses:
        "200":
          description: The dataset.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Dataset"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteDataset
      summary: Delete a dataset
      description: Its models stay. Refused with 409 while a queued or running job needs it.
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/datasets/{id}/sample:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: sampleDataset
      summary: Give a few rows, from all over a dataset
      parameters:
        - {name: rows, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 20}}
      responses:
        "200":
          description: The same rows each time, in order. They stop short at 100,000 values, or after 4 MiB of names and categories.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [row, label, values]
                      properties:
                        row: {type: integer, description: From 0.}
                        label: {type: [number, string, "null"]}
                        values:
                          description: A table's features by name, or the non-zeros by index.
                          type: object
                          additionalProperties: {type: [number, string, "null"]}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs:
    post:
      operationId: createJob
      summary: Submit a job
      parameters:
        - name: dry_run
          in: query
          description: Check and resolve the job, and store nothing.
          schema: {type: boolean, default: false}
        - $ref: "#/components/parameters/wait"
        - name: owner
          in: query
          description: For an admin. The owner that the job and its model are to have.
          schema: {type: string}
        - name: Idempotency-Key
          in: header
          description: >
            The same key and job give the first job again, for as long as it is stored. The same
            key with another job is refused with 409.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/JobSpec"}
      responses:
        "202":
          description: Stored durably and queued.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        "200":
          description: The answer to a dry run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DryRun"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listJobs
      summary: List jobs, newest first
      parameters:
        - {name: dataset, in: query, description: An id or a name., schema: {type: string}}
        - {name: type, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/q"
        - name: state
          in: query
          schema: {$ref: "#/components/schemas/JobState"}
        - $ref: "#/components/parameters/page_size"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/Job"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getJob
      summary: Describe a job, or wait for it
      parameters:
        - $ref: "#/components/parameters/wait"
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteJob
      summary: Delete a job and its events
      description: Its model stays. Refused with 409 while the job is queued or running.
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: cancelJob
      summary: Cancel a job
      description: Cancelling twice is harmless. A job that succeeded or failed gives 409.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs/{id}/events:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: listEvents
      summary: List what happened to a job, oldest first
      parameters:
        - $ref: "#/components/parameters/page_size"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/Event"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs/{id}/trials:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: listTrials
      summary: List a search's trials so far
      parameters:
        - name: format
          in: query
          description: Without it, the Accept header decides.
          schema: {enum: [json, csv], default: json}
      responses:
        "200":
          description: All of them, on one page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/Trial"}}
            text/csv:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs/{id}/output:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getOutput
      summary: Download the table that a job made, such as its held-out predictions
      responses:
        "200":
          description: It is deleted with the job.
          content:
            text/csv:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}

  /v1/models:
    post:
      operationId: importModel
      summary: Import a model from a file of svmpool's, LIBSVM's or LIBLINEAR's
      parameters:
        - $ref: "#/components/parameters/model_format"
        - $ref: "#/components/parameters/name"
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string}
          text/plain:
            schema: {type: string}
      responses:
        "201":
          description: Stored.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listModels
      summary: List models, newest first
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/page_size"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/Model"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/models/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getModel
      summary: Describe a model
      responses:
        "200":
          description: The model.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteModel
      summary: Delete a model
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/models/{id}/predict:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: predict
      summary: Predict for rows, or for a stored dataset
      description: 'The body is rows in any dataset format, labelled or not, or {"dataset": ID}.'
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/table_id"
        - $ref: "#/components/parameters/table_missing"
        - $ref: "#/components/parameters/table_bad_rows"
        - $ref: "#/components/parameters/table_header"
        - $ref: "#/components/parameters/table_skip_lines"
        - $ref: "#/components/parameters/table_total"
        - $ref: "#/components/parameters/table_decimal"
        - $ref: "#/components/parameters/table_date_order"
        - $ref: "#/components/parameters/table_delimiter"
        - $ref: "#/components/parameters/table_charset"
        - name: probabilities
          in: query
          description: Needs a model that was trained with `probability`.
          schema: {type: boolean, default: false}
        - name: threshold
          in: query
          description: With two classes, in place of the model's own.
          schema: {type: number}
        - name: decision_values
          in: query
          schema: {type: boolean, default: false}
      requestBody: {$ref: "#/components/requestBodies/Rows"}
      responses:
        "200":
          description: One prediction for each row, in order.
          headers:
            Svmpool-Model:
              description: The id of the model that answered.
              required: true
              schema: {type: string}
            Svmpool-Report:
              description: "With CSV: {threshold, metrics, warnings} as JSON."
              schema: {type: string}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Prediction"}
            text/csv:
              schema: {type: string, description: "Only under Accept: text/csv."}
        default: {$ref: "#/components/responses/Problem"}

  /v1/models/{id}/export:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: exportModel
      summary: Download a model
      parameters:
        - {name: format, in: query, schema: {enum: [libsvm, libsvm-scaled, svm-scale, liblinear, svmpool, onnx], default: libsvm}}
      responses:
        "200":
          description: A model for LIBSVM's svm-predict, a range file for its svm-scale, svmpool's own file, or an ONNX graph.
          content:
            application/octet-stream:
              schema: {type: string}
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}

  /v1/models/{id}/exports:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: listExports
      summary: Say which formats can hold a model
      responses:
        "200":
          description: Every format, with the refusal that an export in it would get.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [format, extension, refusal]
                      properties:
                        format: {type: string}
                        extension: {type: string}
                        refusal: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Error"}]}
        default: {$ref: "#/components/responses/Problem"}

  /v1/models/{id}/support:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getSupport
      summary: List the support vectors' rows in the training set
      responses:
        "200":
          description: Row numbers from 0, grouped by class. Null for a landmark that is no row.
          content:
            application/json:
              schema:
                type: object
                required: [rows]
                properties:
                  rows: {type: array, items: {type: [integer, "null"], minimum: 0}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/models/{id}/weights:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getWeights
      summary: Give a linear model's weights
      parameters:
        - name: machines
          in: query
          description: With false, the answer has only the strongest words.
          schema: {type: boolean, default: true}
      responses:
        "200":
          description: One machine for each pair of classes, in the units of unscaled rows.
          content:
            application/json:
              schema:
                type: object
                properties:
                  strongest_words:
                    description: For each class, if the model has a text column.
                    type: array
                    items:
                      type: object
                      required: [words]
                      properties:
                        label: {$ref: "#/components/schemas/Label"}
                        direction: {enum: [up, down], description: "Of a regression, in place of a label."}
                        words:
                          description: Up to 20, strongest first.
                          type: array
                          items:
                            type: object
                            required: [column, word, weight]
                            properties:
                              column: {type: string}
                              word: {type: string}
                              weight: {type: number}
                  machines:
                    type: array
                    items:
                      type: object
                      required: [bias, weights]
                      properties:
                        labels: {type: array, description: "Two labels, or one and null for the rest."}
                        bias: {type: number}
                        weights:
                          description: By feature index.
                          type: object
                          additionalProperties: {type: number}
        default: {$ref: "#/components/responses/Problem"}

  /v1/aliases:
    get:
      operationId: listAliases
      summary: List aliases, newest first
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/page_size"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/Alias"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/aliases/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getAlias
      summary: Describe an alias, with its history
      responses:
        "200": {$ref: "#/components/responses/Alias"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: setAlias
      summary: Point an alias at a model, and create it if need be
      parameters:
        - {name: owner, in: query, description: "For an admin: whose alias it is.", schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [model]
              additionalProperties: false
              properties:
                model: {type: string, description: "An id, a name or another alias."}
                from: {type: string, description: Refuse unless the alias points to this id.}
      responses:
        "200": {$ref: "#/components/responses/Alias"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteAlias
      summary: Delete an alias and its history; its models stay
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/aliases/{id}/rollback:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: rollBackAlias
      summary: Return an alias to its previous model
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                from: {type: string, description: Refuse unless the alias points to this id.}
      responses:
        "200": {$ref: "#/components/responses/Alias"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/workers:
    get:
      operationId: listWorkers
      summary: List connected workers, newest first
      parameters:
        - $ref: "#/components/parameters/page_size"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/Worker"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/workers/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getWorker
      summary: Describe a worker
      responses:
        "200":
          description: The worker.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Worker"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteWorker
      summary: Tell a worker to stop (admin)
      description: Its job goes back to the queue. The server starts a local worker again.
      responses:
        "204": {description: It was told.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/workers/{id}/drain:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: drainWorker
      summary: Give a worker no more tasks (admin)
      parameters:
        - name: deadline
          in: query
          description: Seconds after which it hands its task back. Without it, the task finishes.
          schema: {type: number, minimum: 0, maximum: 10000000}
      responses:
        "204": {description: 'It was told. Its state becomes "draining", then "drained".'}
        default: {$ref: "#/components/responses/Problem"}

  /v1/workers/{id}/resume:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: resumeWorker
      summary: End a worker's drain or quarantine (admin)
      responses:
        "204": {description: It was told. A quarantined device is tested again first.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/parameters:
    get:
      operationId: listParameters
      summary: Every parameter that a job can have
      responses:
        "200":
          description: The members of `gilbert` and `qr` follow them, with names such as `qr.rank`.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Parameter"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/me:
    get:
      operationId: getMe
      summary: Whose token this is
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Me"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/tokens:
    post:
      operationId: createToken
      summary: Issue a token (admin)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [owner]
              additionalProperties: false
              properties:
                owner: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$"}
                role: {$ref: "#/components/schemas/Role", default: user}
                name: {type: string}
      responses:
        "201":
          description: Its secret is shown only here.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Token"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listTokens
      summary: List tokens, newest first (admin)
      parameters:
        - $ref: "#/components/parameters/page_size"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/Token"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/tokens/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getToken
      summary: Describe a token (admin)
      responses:
        "200":
          description: Without its secret.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Token"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteToken
      summary: Revoke a token (admin)
      responses:
        "204": {description: It no longer works.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/worker-keys:
    post:
      operationId: createWorkerKey
      summary: Issue a worker key (admin)
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                name: {type: string}
      responses:
        "201":
          description: Its secret is shown only here.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkerKey"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listWorkerKeys
      summary: List worker keys, newest first (admin)
      parameters:
        - $ref: "#/components/parameters/page_size"
        - $ref: "#/components/parameters/page_token"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {items: {$ref: "#/components/schemas/WorkerKey"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/worker-keys/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getWorkerKey
      summary: Describe a worker key (admin)
      responses:
        "200":
          description: Without its secret.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WorkerKey"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteWorkerKey
      summary: Revoke a worker key (admin)
      responses:
        "204": {description: Its workers are cut off and their tasks queued again.}
        default: {$ref: "#/components/responses/Problem"}

  /metrics:
    get:
      operationId: getMetrics
      summary: Figures for Prometheus
      description: It needs a token, unless the server listens on loopback without --tls-proxy.
      security: [{}, {bearer: []}]
      responses:
        "200":
          description: docs/operations.md lists them.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}

  /healthz:
    get:
      operationId: getHealth
      summary: Whether the server is running
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        default: {$ref: "#/components/responses/Problem"}

  /readyz:
    get:
      operationId: getReadiness
      summary: Whether the database answers. It needs no worker.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        default: {$ref: "#/components/responses/Problem"}

  /openapi.yaml:
    get:
      operationId: getOpenapi
      summary: This document
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}

  headers:
    Location:
      required: true
      schema: {type: string}

  parameters:
    id:
      name: id
      in: path
      description: >
        A dataset, model or alias of the caller's own can also be given by name; the newest counts.
        An alias stands for its model, and wins over a model's name.
      required: true
      schema: {type: string}
    name:
      name: name
      in: query
      schema: {type: string, maxLength: 255}
    owner:
      name: owner
      in: query
      description: For an admin, who otherwise sees every owner's.
      schema: {type: string}
    format:
      name: format
      in: query
      description: Without it, Content-Type decides; under any other type, the first bytes do.
      schema: {enum: [libsvm, csv, tsv, json, npy, npz, edges]}
    table_label:
      name: label
      in: query
      description: "The column to predict: a name, or a number from 1."
      schema: {type: string}
    table_id:
      name: id
      in: query
      description: "The column that names the rows."
      schema: {type: string}
    table_weight:
      name: weight
      in: query
      description: "The column of row weights."
      schema: {type: string}
    table_group:
      name: group
      in: query
      description: "Rows that share a value in this column are never split apart. If it is empty, none is inferred."
      schema: {type: string}
    table_time:
      name: time
      in: query
      description: "The column of dates or numbers that orders the rows."
      schema: {type: string}
    table_ignore:
      name: ignore
      in: query
      description: "Columns to leave out, between commas."
      schema: {type: string}
    table_numbers:
      name: numbers
      in: query
      description: "Columns to read as numbers, between commas."
      schema: {type: string}
    table_categories:
      name: categories
      in: query
      description: "Columns to read as categories, between commas."
      schema: {type: string}
    table_dates:
      name: dates
      in: query
      description: "Columns to read as dates, such as a spreadsheet's serial numbers, between commas."
      schema: {type: string}
    table_text:
      name: text
      in: query
      description: "Columns whose words to learn from, between commas."
      schema: {type: string}
    table_missing:
      name: missing
      in: query
      description: "More spellings of a missing value, between commas."
      schema: {type: string}
    table_not_missing:
      name: not_missing
      in: query
      description: "Usual spellings of a missing value, such as NA, that are values here."
      schema: {type: string}
    table_keep_case:
      name: keep_case
      in: query
      description: "Whether text that differs only in case stays apart."
      schema: {type: boolean, default: false}
    table_bad_rows:
      name: bad_rows
      in: query
      description: "What to do with a row that has too few or too many cells."
      schema: {enum: [refuse, drop], default: refuse}
    table_skip_lines:
      name: skip_lines
      in: query
      description: "How many lines stand above the table. Without it, a title is detected."
      schema: {type: integer, minimum: 0}
    table_total:
      name: total
      in: query
      description: "Whether the last row is a total. Without it, that is detected."
      schema: {type: boolean}
    table_header:
      name: header
      in: query
      description: "Whether the first row names the columns."
      schema: {type: boolean}
    table_decimal:
      name: decimal
      in: query
      description: "The decimal mark."
      schema: {enum: [point, comma]}
    table_date_order:
      name: date_order
      in: query
      description: "The order of day, month and year, where a column does not show it."
      schema: {enum: [dmy, mdy, ymd]}
    table_delimiter:
      name: delimiter
      in: query
      description: "What separates the cells."
      schema: {enum: [comma, semicolon, tab, pipe]}
    table_charset:
      name: charset
      in: query
      description: "If not UTF-8. Content-Type may also give it."
      schema: {type: string}
    model_format:
      name: format
      in: query
      description: Without it, the file's first bytes decide.
      schema: {enum: [svmpool, libsvm, liblinear]}
    wait:
      name: wait
      in: query
      description: Answer when the job ends, or after so many seconds.
      schema: {type: number, minimum: 0, maximum: 86400, default: 0}
    q:
      name: q
      in: query
      description: Only items whose name contains this text, in any case.
      schema: {type: string}
    page_size:
      name: page_size
      in: query
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
    page_token:
      name: page_token
      in: query
      description: Another page's next_page_token or previous_page_token.
      schema: {type: string}

  requestBodies:
    Rows:
      description: Plain, or compressed with gzip, xz or bzip2. See docs/datasets.md.
      content:
        text/plain:
          schema: {type: string}
          example: "+1 1:0.5 3:2\n-1 2:1\n"
        text/csv:
          schema: {type: string}
          example: "age,plan,churned\n31,basic,no\n58,plus,yes\n"
        application/octet-stream:
          schema: {type: string, description: "NumPy's .npy or .npz, or any of the other formats."}
        multipart/form-data:
          schema:
            description: One file. The other fields stand for query parameters.
            type: object
            properties:
              file: {type: string, contentMediaType: application/octet-stream}
        application/json:
          schema: {type: [object, array]}
          example: {x: [[0.5, 0, 2], [0, 1, 0]], "y": [1, -1]}

  responses:
    Job:
      description: The job.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    Alias:
      description: The alias.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Alias"}
    Healthy:
      description: It is.
      content:
        application/json:
          schema:
            type: object
            required: [status, version]
            properties:
              status: {const: ok}
              version: {type: string}
    Problem:
      description: An RFC 9457 document. docs/api.md lists the statuses.
      headers: {Retry-After: {description: "With 503: the seconds to wait.", schema: {type: integer}}}
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Error"
            required: [title, status]
            properties:
              title: {type: string}
              status: {type: integer}

  schemas:
    Error:
      type: object
      required: [code, detail]
      properties:
        code: {type: string, description: "Stable, for programs."}
        detail: {type: string, description: Names the cause.}
        advice: {type: string, description: What to try instead.}
        line: {type: integer, minimum: 1}
        column: {type: integer, minimum: 1}
        pointer: {type: string, description: A JSON pointer into the request.}

    Note:
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}

    Warnings: {type: array, items: {$ref: "#/components/schemas/Note"}}
    Label: {type: [number, string]}
    Time: {type: string, format: date-time}

    Deleted:
      description: The ids in this document of datasets, jobs and models that are no longer stored.
      type: array
      items: {type: string}

    Page:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array}
        next_page_token: {type: [string, "null"], description: Null on the last page.}
        previous_page_token:
          description: In lists of stored items. Null on the first page, whose own token is empty.
          type: [string, "null"]

    Dataset:
      type: object
      required: [id, name, created_at, format, rows, features, bytes, sha256, labels, warnings]
      properties:
        id: {type: string}
        owner: {type: string}
        name: {type: [string, "null"]}
        created_at: {$ref: "#/components/schemas/Time"}
        format: {enum: [libsvm, csv, json, npy, npz, edges]}
        rows: {type: integer, minimum: 1}
        features: {type: integer}
        nonzeros: {type: integer}
        base: {enum: [0, 1], description: The first feature's index.}
        positional: {type: boolean, description: "The rows gave positions, not indices."}
        weighted: {type: boolean}
        grouped: {type: boolean}
        appended_to: {type: string, description: "The dataset whose rows come first, which may since have been deleted."}
        variance: {type: [number, "null"]}
        bytes: {type: integer, description: Of the upload.}
        sha256: {type: string, description: Of the upload.}
        from: {type: string, description: The dataset whose table was read again to make this one.}
        labels: {enum: [none, number, text]}
        table: {$ref: "#/components/schemas/Table"}
        classes:
          type: [array, "null"]
          items:
            type: object
            required: [label, rows]
            properties:
              label: {$ref: "#/components/schemas/Label"}
              rows: {type: integer}
        warnings: {$ref: "#/components/schemas/Warnings"}

    Table:
      description: Only for CSV and JSON records. docs/tables.md says how they are read.
      type: object
      required: [label, columns, options, header, dropped_rows]
      properties:
        label: {type: [string, "null"]}
        group: {type: string, description: It was inferred unless `options` names it.}
        time: {type: string, description: Likewise.}
        options: {type: object, description: Those that were given.}
        header: {type: boolean}
        delimiter: {enum: [comma, semicolon, tab, pipe]}
        decimal: {enum: [point, comma], description: If the numbers show it.}
        dropped_rows: {type: integer}
        columns:
          type: array
          items:
            type: object
            required: [name, type, role, missing]
            properties:
              name: {type: string}
              type: {enum: [number, category, identifier, text, date, empty]}
              role: {enum: [feature, label, id, weight, group, ignored]}
              missing: {type: integer}
              left_out: {type: string, description: "Why inference left it out: its type, `group` or `nearly empty`."}
              usable_as: {enum: [number, category, text], description: The type that would make a feature of it.}
              unit: {type: string, description: "What follows each of its numbers, such as kg."}
              date_order: {enum: [dmy, mdy, ymd], description: If its dates need one.}
              category_count: {type: integer}
              pooled: {type: integer, description: "With over 1,000 values, how many were too rare to be categories."}
              categories: {type: array, items: {type: string}, description: The first 20.}

    Parameter:
      type: object
      required: [name, kind, default, help, needs_score]
      additionalProperties: false
      properties:
        name: {type: string}
        kind: {enum: [text, choice, flag, integer, number, label, weights, grid, object]}
        default: {description: "Null if it has none. A dry run shows those that follow the data."}
        help: {type: string}
        choices: {type: array, items: {type: string}}
        types: {type: array, items: {type: string}, description: The types that take it; absent if all do.}
        solvers: {type: array, items: {type: string}, description: Likewise.}
        kernels: {type: array, items: {type: string}, description: Likewise.}
        needs_score: {type: boolean, description: "Only with folds, search, holdout or test_dataset."}

    JobSpec:
      description: docs/training.md describes each parameter.
      type: object
      required: [dataset]
      additionalProperties: false
      properties:
        dataset: {type: string}
        test_dataset: {type: string}
        name: {type: string}
        type:
          enum: [auto, c_svc, nu_svc, one_class, epsilon_svr, nu_svr, kmeans, profile, graph, predict]
          default: auto
        model: {type: string, description: "With the next two, for the type predict."}
        probabilities: {type: boolean, default: false}
        decision_values: {type: boolean, default: false}
        solver: {enum: [smo, linear, gilbert, qr], default: smo}
        linear:
          description: See docs/linear.md.
          type: object
          additionalProperties: false
          properties:
            loss: {enum: [squared_hinge, hinge], default: squared_hinge}
            bias: {type: number, minimum: 0, default: 1}
        qr:
          description: See docs/qr.md.
          type: object
          additionalProperties: false
          properties:
            rank: {type: integer, minimum: 1, maximum: 4096, default: 256}
            method: {enum: [newton, dual_ascent], default: newton}
            landmarks: {enum: [pivots, kmeans], default: pivots}
            centres: {type: string, description: A kmeans model whose centres are the landmarks.}
            processes: {type: integer, minimum: 1, maximum: 4096, default: 1}
        gilbert:
          description: See docs/gilbert.md.
          type: object
          additionalProperties: false
          properties:
            steps: {enum: [pairwise, plain], default: pairwise}
            stop: {enum: [gap, angle], default: gap}
            bits: {type: integer, minimum: 4, maximum: 12}
        kernel: {enum: [rbf, linear, poly, sigmoid, precomputed], default: rbf}
        c: {type: number, exclusiveMinimum: 0, default: 1}
        gamma: {oneOf: [{enum: [scale, auto]}, {type: number}], default: scale}
        degree: {type: integer, default: 3}
        coef0: {type: number, default: 0}
        nu: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.5}
        epsilon: {type: number, minimum: 0, default: 0.1}
        tolerance: {type: number, exclusiveMinimum: 0, default: 0.001}
        shrinking: {type: boolean, default: true}
        class_weight:
          oneOf: [{const: balanced}, {type: object, additionalProperties: {type: number}}]
        positive: {type: [string, number, boolean], description: "Of two classes, the one to detect."}
        conventions: {enum: [svmpool, libsvm], default: svmpool}
        probability: {type: boolean, default: false}
        threshold:
          description: >-
            Of two classes, the probability from which a row is positive. It implies `probability`.
            A predict job takes a number like its model's `threshold`.
          oneOf: [{const: auto}, {type: number}]
        target: {enum: [none, log], default: none, description: What a regression is fitted to.}
        seed: {type: integer, default: 0}
        scale: {enum: [auto, none, standard, minmax], default: auto}
        warm_start:
          type: string
          description: The id, alias or name of a model to begin at, and to take settings from.
        preprocessing:
          enum: [keep, refit]
          description: Only with warm_start. That model's scaling is kept, unless scale is given.
        folds: {type: integer}
        holdout: {type: number, description: The share of rows kept aside for testing.}
        split: {enum: [auto, random, group, time], default: auto}
        importance: {type: boolean, default: false}
        promote:
          description: See docs/production.md.
          type: object
          required: [alias]
          additionalProperties: false
          properties:
            alias: {type: string}
        search:
          description: docs/search.md describes it. A resolved job has lists, in ascending order, or its variants.
          oneOf:
            - const: auto
            - type: object
              propertyNames: {enum: [c, gamma, nu, epsilon, kernel, target, class_weight]}
              additionalProperties: {oneOf: [{const: auto}, {type: array}]}
            - description: Variants of the job. Each has parameters, and perhaps a search, of its own.
              type: array
              items: {type: object}
              maxItems: 64
        screening_tolerance:
          type: number
          description: Makes a search adaptive. The search "auto" chooses one.
        metric: {$ref: "#/components/schemas/Metric", default: accuracy}
        clusters: {type: integer, minimum: 1, default: 8}
        init: {enum: [kmeans++, forgy], default: kmeans++}
        restarts: {type: integer, minimum: 1, default: 10}
        max_iterations: {type: integer, minimum: 1}
        backend: {enum: [auto, cpu, xrt, cuda, opencl], default: auto}
        precision: {enum: [auto, float32, float64], default: auto}
        time_limit_s: {type: number}
        priority: {type: integer, default: 0, description: Higher runs first.}

    JobState: {enum: [queued, running, succeeded, failed, cancelled]}

    Job:
      type: object
      required: [id, state, spec, waiting, progress, attempts, model, result, warnings, error,
                 timing, device, worker, peak_memory_bytes, created_at, started_at, finished_at]
      additionalProperties: false
      properties:
        id: {type: string}
        owner: {type: string}
        state: {$ref: "#/components/schemas/JobState"}
        dataset_name: {type: [string, "null"]}
        deleted: {$ref: "#/components/schemas/Deleted"}
        output_bytes: {type: [integer, "null"], description: "Of its output file, if it made one."}
        spec: {$ref: "#/components/schemas/JobSpec", description: With every default resolved.}
        waiting: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Waiting"}]}
        progress: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Progress"}]}
        remaining_s: {type: [number, "null"], description: The likely time left while it runs.}
        attempts: {type: integer, description: How often a worker was given it.}
        model: {type: [string, "null"], description: The id of the model that it made.}
        result:
          anyOf:
            - {type: "null"}
            - {$ref: "#/components/schemas/Result"}
            - {$ref: "#/components/schemas/ProfileResult"}
            - {$ref: "#/components/schemas/KmeansResult"}
            - {$ref: "#/components/schemas/GraphResult"}
            - description: Of the type predict. The predictions are the job's output.
              type: object
              required: [rows]
              additionalProperties: false
              properties:
                model: {type: string}
                rows: {type: integer}
                threshold: {$ref: "#/components/schemas/Threshold"}
                metrics: {$ref: "#/components/schemas/Metrics"}
                report: {$ref: "#/components/schemas/Report"}
        warnings: {$ref: "#/components/schemas/Warnings"}
        error: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Error"}]}
        timing: {$ref: "#/components/schemas/Timing"}
        device: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/JobDevice"}]}
        worker: {type: [string, "null"]}
        peak_memory_bytes:
          description: The executor's peak resident memory during the job, dataset included.
          type: [integer, "null"]
        created_at: {$ref: "#/components/schemas/Time"}
        started_at: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Time"}]}
        finished_at: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Time"}]}

    DryRun:
      type: object
      required: [spec, warnings, needs, waiting, estimates, simulated]
      properties:
        spec: {$ref: "#/components/schemas/JobSpec"}
        warnings: {$ref: "#/components/schemas/Warnings"}
        needs: {type: object, description: What it demands of a device.}
        estimates:
          description: The seconds that it would take, once started, on each back end that could run it.
          type: object
          additionalProperties: {type: number}
        simulated:
          description: The back ends whose estimate is the time that a simulator would take.
          type: array
          items: {type: string}
        waiting: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Waiting"}]}

    Waiting:
      description: Why a job is not running.
      type: object
      required: [code, message]
      properties:
        code: {enum: [workers_busy, workers_resting, no_worker, no_suitable_worker, not_recorded]}
        message: {type: string}
        position: {type: integer, minimum: 1, description: Among its owner's queued jobs.}
        idle:
          description: Why each of up to 16 idle workers does not take it.
          type: array
          items:
            type: object
            required: [worker, device, reason]
            properties: {worker: {type: string}, device: {type: string}, reason: {type: string}}

    Progress:
      type: object
      required: [stage]
      properties:
        stage: {enum: [loading, searching, training, calibrating, validating, testing, analysing,
                       predicting]}
        gap: {type: [number, "null"]}
        iterations: {type: integer}
        finished: {type: integer, description: "Machines: one for each class pair of each fit."}
        total: {type: integer}

    Result:
      description: docs/training.md describes every member.
      type: object
      required: [objective, support_vectors, iterations, gap]
      properties:
        objective: {type: number}
        support_vectors: {type: integer}
        iterations: {type: integer}
        gap: {type: number}
        cv: {type: object, required: [score]}
        loss: {enum: [squared_hinge, hinge]}
        qr:
          type: object
          required: [rank, method, processes, trace_left, timing, bytes_sent, bytes_per_iteration]
        objective_bound: {type: number}
        quantisation: {type: object, required: [bits, step]}
        launches: {type: integer, description: The kernels that the job launched on a GPU.}
        simulated: {type: object, required: [modelled_cycles, wall_s]}
        test: {type: object, required: [score], description: On test_dataset or the holdout.}
        promotion: {$ref: "#/components/schemas/Promotion"}
        training: {type: object, required: [score], description: Only in a job with no other score.}
        report: {$ref: "#/components/schemas/Report"}
        threshold: {$ref: "#/components/schemas/Threshold", description: If the job has one.}
        search:
          type: object
          required: [metric, best, score, trials, failed]
          additionalProperties: false
          properties:
            metric: {$ref: "#/components/schemas/Metric"}
            positive: {$ref: "#/components/schemas/Label"}
            best: {$ref: "#/components/schemas/Settings"}
            score: {$ref: "#/components/schemas/Figure", description: With the optimism taken off.}
            standard_error: {$ref: "#/components/schemas/Figure"}
            interval: {$ref: "#/components/schemas/Interval"}
            baseline: {$ref: "#/components/schemas/Figure"}
            optimism: {type: number, minimum: 0, description: What choosing the winner added to its score.}
            best_trial_score: {$ref: "#/components/schemas/Figure"}
            trials: {type: integer}
            failed: {type: integer}
            skipped: {type: integer}

    Metric:
      description: Lower is better for mse, rmse, mae and mape, and higher for the rest.
      enum: [accuracy, balanced_accuracy, f1, precision, recall, roc_auc, average_precision, mse, rmse,
             mae, mape, r2]

    Metrics:
      description: Each metric that applies, by name. docs/scores.md describes every member.
      type: object
      required: [rows, baseline]
      properties:
        uncertainty:
          type: object
          propertyNames: {$ref: "#/components/schemas/Metric"}
          additionalProperties:
            type: object
            required: [standard_error, interval]
            properties:
              standard_error: {type: number, minimum: 0}
              interval: {$ref: "#/components/schemas/Interval"}

    Interval:
      description: The bounds of a 95% confidence interval, or null if they are unknown.
      type: [array, "null"]
      items: {type: number}
      minItems: 2
      maxItems: 2

    Threshold:
      description: >-
        The positive class is predicted from this score: its probability if the model has those,
        and else the decision value.
      type: number

    Settings:
      description: A value for each parameter that is searched, or that sets its variant apart.
      type: object

    Trial:
      description: >-
        One setting of a search. The whole grid is listed from the start, and an adaptive search
        adds the settings that it tries between and past the grid's.
      type: object
      required: [settings, state, score, estimate, scores, seconds, error]
      additionalProperties: false
      properties:
        settings: {$ref: "#/components/schemas/Settings"}
        state:
          enum: [pending, succeeded, failed, skipped]
          description: An adaptive search skips a trial, wholly or partly, that is unlikely to win.
        score: {type: [number, "null"], description: Null unless it succeeded.}
        estimate:
          type: [number, "null"]
          description: Of the score of an adaptive search's trial that has run only in part.
        scores: {type: array, items: {$ref: "#/components/schemas/Figure"}, description: By fold.}
        seconds: {type: number, description: Summed over its folds so far.}
        error: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Error"}]}

    Report:
      description: >
        Of a job with test_dataset, holdout, folds or search, and of its model; or of labelled rows
        that were predicted. docs/scores.md describes every member.
      type: object
      required: [source, metrics]
      additionalProperties: false
      properties:
        source: {enum: [test_dataset, holdout, cross_validation, prediction]}
        tuned_on_these_rows: {type: boolean, description: If so the figures are a little hopeful.}
        metric: {$ref: "#/components/schemas/Metric", description: The job's. The next six are in it.}
        positive: {$ref: "#/components/schemas/Label"}
        score: {$ref: "#/components/schemas/Figure"}
        standard_error: {$ref: "#/components/schemas/Figure"}
        interval: {$ref: "#/components/schemas/Interval"}
        baseline: {$ref: "#/components/schemas/Figure"}
        optimism: {type: number, description: "After a search: `score` allows for it, and `metrics` do not."}
        metrics: {$ref: "#/components/schemas/Metrics"}
        sampled_rows: {type: integer, description: If a prediction's curves and areas come from a sample.}
        split:
          description: Of a job with folds or a holdout. docs/validation.md describes these four.
          type: object
          required: [by]
          additionalProperties: false
          properties:
            by: {enum: [random, group, time]}
            group: {type: string, description: The column whose rows stayed together.}
            groups: {type: integer}
            inferred: {type: boolean, description: Nobody named that column.}
            time: {type: string, description: The column by which held-out rows are later.}
            from: {type: [string, number], description: The earliest time that was scored.}
            duplicates: {type: integer, description: Rows that were kept with an identical one.}
        latest:
          description: The score on the latest rows of a table with dates that was not split by them.
          type: object
          required: [time, from, rows, metric, score]
        mistakes:
          description: The worst first. An item also has the row's id, if it has one.
          type: array
          maxItems: 20
          items: {type: object, required: [row, actual, predicted]}
        importance:
          description: How much worse the score is with each column shuffled, the largest first.
          type: array
          items:
            type: object
            required: [name, drop, spread]
            properties:
              name: {type: string}
              drop: {$ref: "#/components/schemas/Figure"}
              spread: {$ref: "#/components/schemas/Figure"}
        confusion:
          description: "Up to 64 classes. counts[actual][predicted], in rows."
          type: object
          required: [labels, counts]
          properties:
            labels: {type: array, items: {$ref: "#/components/schemas/Label"}}
            counts: {type: array, items: {type: array, items: {type: integer}}}
        roc:
          description: With two classes, both present. From (0, 0) to (1, 1), each with its `threshold`.
          type: array
          items: {type: object, required: [false_positive_rate, true_positive_rate]}
        precision_recall:
          description: At the thresholds of `roc`, but for its first.
          type: array
          items: {type: object, required: [recall, precision, threshold]}
        calibration:
          description: With two classes and probabilities. The positive class's chance, in tenths.
          type: array
          items: {type: object, required: [predicted, observed, rows]}
        residuals:
          description: For a regression. A residual is actual less predicted.
          type: object
          required: [quantiles, points]
          properties:
            quantiles: {type: array, items: {type: object, required: [share, residual]}}
            points: {type: array, maxItems: 300, items: {type: object, required: [actual, predicted]}}

    Figure: {type: [number, "null"], description: Null where it is undefined.}

    ProfileResult:
      description: Of the type profile. docs/analytics.md describes every member.
      type: object
      required: [rows, features, columns, unlisted, label, correlation]
      additionalProperties: false
      properties:
        rows: {type: integer}
        features: {type: integer}
        columns: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/ColumnProfile"}}
        unlisted: {type: integer, description: Features that "columns" leaves out.}
        label: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/ColumnProfile"}]}
        correlation:
          type: object
          required: [compared, strongest, matrix]
          properties:
            compared: {type: integer, description: How many columns were compared in pairs.}
            strongest:
              type: array
              items:
                type: object
                required: [columns, pearson, spearman]
                properties:
                  columns: {type: array, items: {type: string}, minItems: 2, maxItems: 2}
                  pearson: {$ref: "#/components/schemas/Figure"}
                  spearman: {$ref: "#/components/schemas/Figure"}
            matrix:
              description: Null past 64 columns of numbers.
              type: [object, "null"]
              required: [columns, pearson, spearman]
              properties:
                columns: {type: array, items: {type: string}}
                pearson: {$ref: "#/components/schemas/FigureMatrix"}
                spearman: {$ref: "#/components/schemas/FigureMatrix"}

    FigureMatrix: {type: array, items: {type: array, items: {$ref: "#/components/schemas/Figure"}}}

    ColumnProfile:
      description: A category has `categories`, and a number has `nonzeros` to `spearman`.
      type: object
      required: [name, type, count, missing, distinct]
      additionalProperties: false
      properties:
        name: {type: string, description: "A table's heading, or else the feature's index."}
        type: {enum: [number, category, date, text], description: "A text has the figures of its length, and a date those of its seconds since 1970."}
        count: {type: integer, description: Cells that are not missing.}
        missing: {type: integer}
        distinct: {type: integer}
        nonzeros: {type: integer}
        min: {$ref: "#/components/schemas/Figure"}
        max: {$ref: "#/components/schemas/Figure"}
        mean: {$ref: "#/components/schemas/Figure"}
        variance: {$ref: "#/components/schemas/Figure"}
        quantiles:
          type: object
          required: [p01, p05, p25, p50, p75, p95, p99]
          additionalProperties: {$ref: "#/components/schemas/Figure"}
        histogram:
          description: One more edge than counts. Null if every cell is missing.
          type: [object, "null"]
          required: [edges, counts]
          properties:
            edges: {type: array, items: {type: number}}
            counts: {type: array, items: {type: integer}}
        pearson: {$ref: "#/components/schemas/Figure", description: With the label.}
        spearman: {$ref: "#/components/schemas/Figure", description: With the label.}
        separation:
          $ref: "#/components/schemas/Figure"
          description: How well it alone tells the classes apart. 0 is chance, and 1 is perfect.
        categories:
          description: The 20 commonest.
          type: array
          items:
            type: object
            required: [value, count]
            properties:
              value: {type: string}
              count: {type: integer}

    KmeansResult:
      description: Of the type kmeans.
      type: object
      required: [objective, iterations, converged, rows, sizes, costs]
      additionalProperties: false
      properties:
        objective: {type: number, description: The sum of squared distances to the centres.}
        iterations: {type: integer, description: Of the best start.}
        converged: {type: boolean}
        rows: {type: integer}
        sizes: {type: array, items: {type: integer}, description: Rows in each cluster.}
        costs: {type: array, items: {type: number}, description: The objective of each start.}
        centres:
          description: In the units that were clustered. Left out past 10,000 values.
          type: array
          items: {type: object, additionalProperties: {type: number}}
        unscaled_centres:
          description: The same, in the columns' own units.
          type: array
          items: {type: object, additionalProperties: {type: number}}

    GraphResult:
      description: Of the type graph.
      type: object
      required: [vertices, edges, self_loops, repeated_edges, components, largest_component,
                 triangles, density, mean_degree, average_path, diameter, efficiency, clustering,
                 transitivity, assortativity, mean_betweenness, mean_closeness, degree_histogram,
                 distance_histogram]
      additionalProperties: {$ref: "#/components/schemas/Figure"}
      properties:
        degree_histogram:
          description: The degrees that occur, ascending.
          type: array
          items:
            type: object
            required: [degree, vertices]
            additionalProperties: {type: integer}
        distance_histogram:
          description: Pairs of vertices at distance 1, 2 and so on.
          type: array
          items: {type: integer}

    Timing:
      description: Seconds. Each is null until it is known.
      type: object
      required: [queue_s, load_s, train_s, total_s]
      properties:
        queue_s: {type: [number, "null"], description: From submission to the last attempt.}
        load_s: {type: [number, "null"]}
        train_s: {type: [number, "null"]}
        total_s: {type: [number, "null"], description: From submission to the end.}

    JobDevice:
      type: object
      required: [id, backend, name, simulated]
      properties:
        id: {type: string}
        backend: {enum: [cpu, xrt, cuda, opencl]}
        name: {type: string}
        precision: {enum: [float32, float64], description: Once the job has succeeded.}
        simulated: {type: boolean, description: "If so, timings say nothing about hardware."}

    Event:
      type: object
      required: [type, at]
      properties:
        type: {enum: [queued, started, progress, requeued, resumed, promoted, succeeded, failed, cancelled]}
        at: {$ref: "#/components/schemas/Time"}
        part: {type: integer, description: "Of a search, from 1."}
        worker: {type: string}
        device: {type: string}
        model: {type: string}
        saved_s: {type: number, description: "For resumed, the seconds of work that its checkpoint held."}
        progress: {$ref: "#/components/schemas/Progress"}
        error: {$ref: "#/components/schemas/Error"}

    Model:
      description: docs/models.md describes every member.
      type: object
      required: [id, name, created_at, bytes, job, dataset, timing, device, type, features,
                 support_vectors]
      properties:
        id: {type: string}
        owner: {type: string}
        name: {type: [string, "null"]}
        created_at: {$ref: "#/components/schemas/Time"}
        bytes: {type: integer}
        aliases: {type: array, items: {type: string}, description: Those that point to it.}
        job: {type: [string, "null"], description: "Null if imported, as are the next three."}
        dataset: {type: [string, "null"]}
        timing: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Timing"}]}
        device: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/JobDevice"}]}
        deleted: {$ref: "#/components/schemas/Deleted"}
        type: {type: string}
        kernel: {type: string}
        gamma: {type: number}
        degree: {type: integer}
        coef0: {type: number}
        features: {type: integer}
        base: {enum: [0, 1]}
        scale: {type: string}
        settings: {type: object, description: The parameters that a job with warm_start takes over.}
        probability: {type: boolean}
        clusters: {type: integer, description: Of a k-means model.}
        positive: {$ref: "#/components/schemas/Label", description: With two classes.}
        threshold: {$ref: "#/components/schemas/Threshold"}
        target: {enum: [none, log], description: Of a regression.}
        laplace_scale: {type: number}
        imported: {type: boolean}
        loss: {enum: [squared_hinge, hinge], description: Only if the model is its weights.}
        support_vectors: {type: integer}
        classes:
          type: array
          items:
            type: object
            required: [label, support_vectors]
            properties:
              label: {$ref: "#/components/schemas/Label"}
              support_vectors: {type: integer}

    Promotion:
      type: object
      required: [alias, promoted, reason, message, metric, rows, score, baseline, previous]
      additionalProperties: false
      properties:
        alias: {type: string}
        promoted: {type: boolean}
        reason: {enum: [null, no_better_than_baseline, worse_than_live, could_be_luck, alias_moved]}
        message: {type: string}
        metric: {$ref: "#/components/schemas/Metric"}
        rows: {type: integer, description: That neither model was trained on.}
        score: {type: [number, "null"]}
        baseline: {type: [number, "null"]}
        previous:
          description: The model that was live at submission, and its score on the same rows.
          type: [object, "null"]
          required: [model, score]
          properties:
            model: {type: string}
            score: {type: [number, "null"]}

    Alias:
      type: object
      required: [id, owner, name, model, previous, history, created_at, moved_at]
      additionalProperties: false
      properties:
        id: {type: string}
        owner: {type: string}
        name: {type: string}
        model: {type: string}
        previous: {type: [string, "null"], description: Where a rollback would take it.}
        history:
          description: Its last 100 moves, newest first.
          type: array
          items:
            type: object
            required: [model, cause, job, at, deleted]
            additionalProperties: false
            properties:
              model: {type: string}
              cause: {enum: [set, promotion, rollback]}
              job: {type: [string, "null"], description: Of a promotion.}
              at: {$ref: "#/components/schemas/Time"}
              deleted: {type: boolean, description: Whether the model is gone.}
        created_at: {$ref: "#/components/schemas/Time"}
        moved_at: {$ref: "#/components/schemas/Time"}

    Prediction:
      type: object
      required: [model, predictions]
      properties:
        model: {type: string, description: The id of the model that answered.}
        predictions: {type: array, items: {$ref: "#/components/schemas/Label"}}
        threshold: {$ref: "#/components/schemas/Threshold", description: With two classes.}
        metrics: {$ref: "#/components/schemas/Metrics", description: If the rows have labels.}
        report: {$ref: "#/components/schemas/Report", description: If the rows have labels.}
        warnings: {$ref: "#/components/schemas/Warnings"}
        decision_values: {type: array, description: For each row.}
        pairs: {type: array, description: "The two labels of each decision value, with null for the rest."}
        probabilities: {type: array, description: "For each row, keyed by label."}
        laplace_scale: {type: number}

    Role: {enum: [admin, user, read_only]}

    Me:
      type: object
      required: [owner, role]
      properties:
        owner: {type: string}
        role: {$ref: "#/components/schemas/Role"}

    Token:
      type: object
      required: [id, name, owner, role, created_at]
      additionalProperties: false
      properties:
        id: {type: string}
        name: {type: [string, "null"]}
        owner: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        created_at: {$ref: "#/components/schemas/Time"}
        token: {type: string, description: The secret.}

    WorkerKey:
      description: Saved as it is issued, it is a worker's --key-file.
      type: object
      required: [id, name, public_key, created_at]
      additionalProperties: false
      properties:
        id: {type: string}
        name: {type: [string, "null"]}
        public_key: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        secret_key: {type: string}
        server_key: {type: string, description: The server's public key.}

    Worker:
      type: object
      required: [id, state, host, pid, executor_pid, local, job, device]
      additionalProperties: false
      properties:
        id: {type: string}
        state: {enum: [idle, busy, draining, drained, quarantined]}
        error:
          description: Why it is quarantined.
          oneOf: [{type: "null"}, {$ref: "#/components/schemas/Error"}]
        busy_s: {type: number, description: Time spent on tasks.}
        connected_s: {type: number, description: Time since the worker started.}
        public_key: {type: [string, "null"], description: Of its worker key. Null on the local socket.}
        host: {type: string}
        pid: {type: integer, description: Of the agent.}
        executor_pid: {type: integer, description: Of the process that owns the device.}
        local: {type: boolean, description: The server started it.}
        job: {type: [string, "null"]}
        rates:
          description: What estimates follow from. docs/placement.md has the members.
          type: object
          additionalProperties: {type: number}
        device:
          type: object
          required: [id, backend, name, memory_bytes, threads, float64, simulated]
          properties:
            id: {type: string, description: As --device names it.}
            backend: {enum: [cpu, xrt, cuda, opencl]}
            name: {type: string}
            memory_bytes: {type: integer}
            max_columns: {type: integer, description: 0 means no limit.}
            threads: {type: integer}
            float64: {type: boolean}
            precomputed: {type: boolean}
            simulated: {type: boolean}
            last_resort: {type: boolean}
            abilities:
              description: Its kernel functions, and any of host, analytics and fixed_point.
              type: array
              items: {type: string}
