asyncapi: 3.0.0
info:
  title: kgaudit
  version: 0.1.0
defaultContentType: application/json
servers:
  api:
    host: 127.0.0.1:8000
    protocol: ws
    security:
    - type: http
      scheme: bearer
  bus:
    host: 127.0.0.1:4222
    protocol: nats
    description: Internal. Each message travels in a numbered envelope, and is acknowledged.
channels:
  estimates:
    address: /v1/estimates/{audit_id}/stream
    description: The estimate now, and again at every change. A slow reader gets the latest.
    servers:
    - $ref: '#/servers/api'
    parameters:
      audit_id:
        description: The audit's id
        examples:
        - 9b2e6d0c41f7a385
    messages:
      estimate:
        name: EstimateView
        summary: EstimateView
        payload:
          $ref: '#/components/schemas/EstimateView'
  audit.created:
    address: audit.created
    description: From the sampler to the helper and the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      audit.created:
        name: AuditCreated
        summary: An audit exists. This is the first event of each of its journals.
        payload:
          $ref: '#/components/schemas/AuditCreated'
  audit.changed:
    address: audit.changed
    description: From the sampler to the helper and the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      audit.changed:
        name: AuditChanged
        summary: The owner paused, resumed, cancelled or retuned the audit.
        payload:
          $ref: '#/components/schemas/AuditChanged'
  audit.deleted:
    address: audit.deleted
    description: From the sampler to the helper and the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      audit.deleted:
        name: AuditDeleted
        summary: Everything about the audit is to be erased.
        payload:
          $ref: '#/components/schemas/AuditDeleted'
  ig.issued:
    address: ig.issued
    description: From the sampler to the helper and the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      ig.issued:
        name: IgIssued
        summary: An inference graph was drawn. It comes with all the words needed to ask about it.
        payload:
          $ref: '#/components/schemas/IgIssued'
  judge.reported:
    address: judge.reported
    description: From the sampler to the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      judge.reported:
        name: JudgeReported
        summary: The judge has given more verdicts, or has stopped.
        payload:
          $ref: '#/components/schemas/JudgeReported'
  facts.proposed:
    address: facts.proposed
    description: From the sampler to the helper.
    servers:
    - $ref: '#/servers/bus'
    messages:
      facts.proposed:
        name: FactsProposed
        summary: The judge has read a stretch that was drawn, and thinks that the graph lacks these facts.
        payload:
          $ref: '#/components/schemas/FactsProposed'
  graph.checked:
    address: graph.checked
    description: From the sampler to the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      graph.checked:
        name: GraphChecked
        summary: The checks that need no labels have been run on the audit's graph.
        payload:
          $ref: '#/components/schemas/GraphChecked'
  ig.wanted:
    address: ig.wanted
    description: From the helper to the sampler.
    servers:
    - $ref: '#/servers/bus'
    messages:
      ig.wanted:
        name: IgsWanted
        summary: The annotators are running short of inference graphs.
        payload:
          $ref: '#/components/schemas/IgsWanted'
  ig.annotated:
    address: ig.annotated
    description: From the helper to the sampler and the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      ig.annotated:
        name: IgAnnotated
        summary: An inference graph was completed, relabelled or reopened.
        payload:
          $ref: '#/components/schemas/IgAnnotated'
  answer.stored:
    address: answer.stored
    description: From the helper to the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      answer.stored:
        name: AnswerStored
        summary: A person answered. It follows the `ig.annotated` that the answer caused.
        payload:
          $ref: '#/components/schemas/AnswerStored'
  answer.withdrawn:
    address: answer.withdrawn
    description: From the helper to the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      answer.withdrawn:
        name: AnswersWithdrawn
        summary: Answers were undone or retracted. Their cost stays spent.
        payload:
          $ref: '#/components/schemas/AnswersWithdrawn'
  questions.set_aside:
    address: questions.set_aside
    description: From the helper to the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      questions.set_aside:
        name: QuestionsSetAside
        summary: No one was at hand to vote on these, so their leading replies stand as labels until someone does.
        payload:
          $ref: '#/components/schemas/QuestionsSetAside'
  rule.withdrawn:
    address: rule.withdrawn
    description: From the helper to the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      rule.withdrawn:
        name: RuleWithdrawn
        summary: The owner no longer vouches for a certain rule. What it inferred is asked instead.
        payload:
          $ref: '#/components/schemas/RuleWithdrawn'
  work.changed:
    address: work.changed
    description: From the helper to the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      work.changed:
        name: WorkChanged
        summary: The audit began or ceased to wait, or its labels changed without an answer.
        payload:
          $ref: '#/components/schemas/WorkChanged'
  annotator.revoked:
    address: annotator.revoked
    description: From the sampler to the helper.
    servers:
    - $ref: '#/servers/bus'
    messages:
      annotator.revoked:
        name: AnnotatorRevoked
        summary: An annotator's token was revoked, so the task that they hold will not be answered.
        payload:
          $ref: '#/components/schemas/AnnotatorRevoked'
  estimate.updated:
    address: estimate.updated
    description: From the collector to the helper.
    servers:
    - $ref: '#/servers/bus'
    messages:
      estimate.updated:
        name: EstimateUpdated
        summary: How far the annotators may go.
        payload:
          $ref: '#/components/schemas/EstimateUpdated'
  batch.wanted:
    address: batch.wanted
    description: From the helper to the collector.
    servers:
    - $ref: '#/servers/bus'
    messages:
      batch.wanted:
        name: BatchWanted
        summary: Someone wants many tasks at once, to answer away from the server.
        payload:
          $ref: '#/components/schemas/BatchWanted'
  batch.planned:
    address: batch.planned
    description: From the collector to the helper.
    servers:
    - $ref: '#/servers/bus'
    messages:
      batch.planned:
        name: BatchPlanned
        summary: How far a batch should reach if it is to finish the audit. It follows any `estimate.updated` that was due.
        payload:
          $ref: '#/components/schemas/BatchPlanned'
  audit.finished:
    address: audit.finished
    description: From the collector to the sampler.
    servers:
    - $ref: '#/servers/bus'
    messages:
      audit.finished:
        name: AuditFinished
        summary: The audit reached its end, or reopened.
        payload:
          $ref: '#/components/schemas/AuditFinished'
operations:
  stream_estimate:
    action: send
    channel:
      $ref: '#/channels/estimates'
  send_audit_created:
    action: send
    channel:
      $ref: '#/channels/audit.created'
  send_audit_changed:
    action: send
    channel:
      $ref: '#/channels/audit.changed'
  send_audit_deleted:
    action: send
    channel:
      $ref: '#/channels/audit.deleted'
  send_ig_issued:
    action: send
    channel:
      $ref: '#/channels/ig.issued'
  send_judge_reported:
    action: send
    channel:
      $ref: '#/channels/judge.reported'
  send_facts_proposed:
    action: send
    channel:
      $ref: '#/channels/facts.proposed'
  send_graph_checked:
    action: send
    channel:
      $ref: '#/channels/graph.checked'
  send_ig_wanted:
    action: send
    channel:
      $ref: '#/channels/ig.wanted'
  send_ig_annotated:
    action: send
    channel:
      $ref: '#/channels/ig.annotated'
  send_answer_stored:
    action: send
    channel:
      $ref: '#/channels/answer.stored'
  send_answer_withdrawn:
    action: send
    channel:
      $ref: '#/channels/answer.withdrawn'
  send_questions_set_aside:
    action: send
    channel:
      $ref: '#/channels/questions.set_aside'
  send_rule_withdrawn:
    action: send
    channel:
      $ref: '#/channels/rule.withdrawn'
  send_work_changed:
    action: send
    channel:
      $ref: '#/channels/work.changed'
  send_annotator_revoked:
    action: send
    channel:
      $ref: '#/channels/annotator.revoked'
  send_estimate_updated:
    action: send
    channel:
      $ref: '#/channels/estimate.updated'
  send_batch_wanted:
    action: send
    channel:
      $ref: '#/channels/batch.wanted'
  send_batch_planned:
    action: send
    channel:
      $ref: '#/channels/batch.planned'
  send_audit_finished:
    action: send
    channel:
      $ref: '#/channels/audit.finished'
components:
  schemas:
    Acceptance:
      description: The share of the graph's triples that the judge accepts. It is the model's opinion, and not their accuracy.
      properties:
        share:
          title: Share
          type: number
        low:
          title: Low
          type: number
        high:
          title: High
          type: number
          description: The two ends allow only for the luck of the sample, and not for the model's mistakes.
        claims:
          title: Claims
          type: integer
      required:
      - share
      - low
      - high
      - claims
      title: Acceptance
      type: object
    AnnotatorRevoked:
      description: An annotator's token was revoked, so the task that they hold will not be answered.
      properties:
        topic:
          const: annotator.revoked
          default: annotator.revoked
          title: Topic
          type: string
        annotator:
          title: Annotator
          type: string
      required:
      - annotator
      title: AnnotatorRevoked
      type: object
    Answer:
      properties:
        task:
          title: Task
          type: integer
        annotator:
          title: Annotator
          type: string
        question:
          anyOf:
          - $ref: '#/components/schemas/TripleNode'
          - $ref: '#/components/schemas/MentionQuestion'
          - $ref: '#/components/schemas/DuplicateQuestion'
          - $ref: '#/components/schemas/FactsQuestion'
          title: Question
        reply:
          anyOf:
          - $ref: '#/components/schemas/Verdict'
          - type: integer
          - $ref: '#/components/schemas/Selection'
          title: Reply
        at:
          title: At
          type: number
        authority:
          enum:
          - crowd
          - trusted
          - owner
          title: Authority
          type: string
        gold:
          default: false
          title: Gold
          type: boolean
          description: The question was already settled, and was asked to measure the annotator.
        fault:
          anyOf:
          - enum:
            - subject
            - predicate
            - object
            type: string
          - type: 'null'
          default: null
          title: Fault
        note:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Note
        seconds:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Seconds
          description: The time that the person spent on it, if their client measured that.
      required:
      - task
      - annotator
      - question
      - reply
      - at
      - authority
      title: Answer
      type: object
    AnswerStored:
      description: A person answered. It follows the `ig.annotated` that the answer caused.
      properties:
        topic:
          const: answer.stored
          default: answer.stored
          title: Topic
          type: string
        answer:
          $ref: '#/components/schemas/Answer'
        effort:
          $ref: '#/components/schemas/Effort'
      required:
      - answer
      - effort
      title: AnswerStored
      type: object
    AnswersWithdrawn:
      description: Answers were undone or retracted. Their cost stays spent.
      properties:
        topic:
          const: answer.withdrawn
          default: answer.withdrawn
          title: Topic
          type: string
        annotator:
          title: Annotator
          type: string
        tasks:
          items:
            type: integer
          title: Tasks
          type: array
        effort:
          $ref: '#/components/schemas/Effort'
        retracted:
          default: false
          title: Retracted
          type: boolean
          description: By the owner, who took out all of this person's answers.
      required:
      - annotator
      - tasks
      - effort
      title: AnswersWithdrawn
      type: object
    AuditChanged:
      description: The owner paused, resumed, cancelled or retuned the audit.
      properties:
        topic:
          const: audit.changed
          default: audit.changed
          title: Topic
          type: string
        controls:
          $ref: '#/components/schemas/Controls'
      required:
      - controls
      title: AuditChanged
      type: object
    AuditCreated:
      description: An audit exists. This is the first event of each of its journals.
      properties:
        topic:
          const: audit.created
          default: audit.created
          title: Topic
          type: string
        audit_id:
          title: Audit Id
          type: string
        created_at:
          title: Created At
          type: number
        graph_id:
          title: Graph Id
          type: string
        graph_name:
          title: Graph Name
          type: string
        fingerprint:
          title: Fingerprint
          type: string
        review:
          $ref: '#/components/schemas/ReviewPolicy'
        controls:
          $ref: '#/components/schemas/Controls'
        baseline:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Baseline
          description: For a re-audit, the earlier audit's id.
        earlier:
          anyOf:
          - $ref: '#/components/schemas/DifferenceBaseline'
          - $ref: '#/components/schemas/RatioBaseline'
          - type: 'null'
          default: null
          title: Earlier
          description: What it takes over from that audit. Release 0.1.0 stored this under the second name.
        mentions:
          additionalProperties:
            $ref: '#/components/schemas/MentionCard'
          default: {}
          title: Mentions
          type: object
          description: Those that the earlier audit placed, which may be shown as candidates.
        given:
          anyOf:
          - $ref: '#/components/schemas/GivenLabels'
          - type: 'null'
          default: null
        groupings:
          default: []
          items:
            $ref: '#/components/schemas/Grouping'
          title: Groupings
          type: array
          description: For the breakdowns. Release 0.1.0 stored none.
        memberships:
          additionalProperties:
            additionalProperties:
              type: integer
            type: object
          default: {}
          title: Memberships
          type: object
          description: Of the triples that the earlier audit labelled.
        scores:
          additionalProperties:
            $ref: '#/components/schemas/ScoreSummary'
          default: {}
          title: Scores
          type: object
      required:
      - audit_id
      - created_at
      - graph_id
      - graph_name
      - fingerprint
      - review
      - controls
      title: AuditCreated
      type: object
    AuditDeleted:
      description: Everything about the audit is to be erased.
      properties:
        topic:
          const: audit.deleted
          default: audit.deleted
          title: Topic
          type: string
      title: AuditDeleted
      type: object
    AuditFinished:
      description: The audit reached its end, or reopened.
      properties:
        topic:
          const: audit.finished
          default: audit.finished
          title: Topic
          type: string
        stopped_by:
          anyOf:
          - enum:
            - margin
            - budget
            - exhausted
            - decided
            - unsure
            - unattended
            - cleaned
            type: string
          - type: 'null'
          title: Stopped By
          description: Null when it reopened.
        revision:
          title: Revision
          type: integer
        cut:
          default: 0
          title: Cut
          type: integer
          description: In a cleaning, how many of the best-ranked triples are shown to reach its target.
        draws:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Draws
          description: The draws of triples that the result rests on.
      required:
      - stopped_by
      - revision
      title: AuditFinished
      type: object
    AuditSamples:
      maxItems: 2
      minItems: 2
      prefixItems:
      - $ref: '#/components/schemas/RatioSample'
      - $ref: '#/components/schemas/RatioSample'
      type: array
    AuditSpec:
      additionalProperties: false
      properties:
        linking_margin:
          anyOf:
          - exclusiveMaximum: 0.5
            minimum: 0.001
            type: number
          - type: 'null'
          default: null
          title: Linking Margin
        duplicates_margin:
          anyOf:
          - exclusiveMaximum: 0.5
            minimum: 0.001
            type: number
          - type: 'null'
          default: null
          title: Duplicates Margin
        completeness_margin:
          anyOf:
          - exclusiveMaximum: 0.5
            minimum: 0.001
            type: number
          - type: 'null'
          default: null
          title: Completeness Margin
        linking_threshold:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          title: Linking Threshold
        duplicates_threshold:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          title: Duplicates Threshold
          description: It passes below this share.
        completeness_threshold:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          title: Completeness Threshold
        margin:
          default: 0.05
          exclusiveMaximum: 0.5
          minimum: 0.001
          title: Margin
          type: number
          description: Half the width of the interval at which the audit ends.
        confidence:
          default: 0.95
          maximum: 0.999
          minimum: 0.9
          title: Confidence
          type: number
          description: How often the interval holds the truth. Below 0.9, audits stop too early for that to be promised.
        measure:
          anyOf:
          - enum:
            - triples
            - linking
            - duplicates
            - completeness
            - both
            type: string
          - items:
              enum:
              - triples
              - linking
              - duplicates
              - completeness
              - both
              type: string
            type: array
          - type: 'null'
          default: null
          title: Measure
          description: 'One or several. Default: triples and linking where the graph allows them, but not linking where mentions
            are

            only entities'' own names. With a `threshold`, only the first of them.'
        question:
          anyOf:
          - enum:
            - supported
            - 'true'
            type: string
          - type: 'null'
          default: null
          title: Question
          description: 'Is a triple `supported` by its source, or `true`? Under the first, a rule settles labels only within
            a source.

            Default: `supported` if triples come with text, unless certain rules relate triples of different sources.'
        linking_unit:
          default: pairs
          enum:
          - pairs
          - mentions
          title: Linking Unit
          type: string
          description: Count every linked pair alike, or every mention alike (B-cubed precision).
        design:
          default: auto
          enum:
          - auto
          - srs
          - twcs
          - weighted
          - stratified
          - kgeval
          title: Design
          type: string
        design_options:
          $ref: '#/components/schemas/DesignOptions'
          default:
            cluster_size: 5
            strata: 10
            patience: 10
            fewest_strata: 3
            seed_set: 50
            inferable: 0.8
        seed:
          anyOf:
          - exclusiveMaximum: 9007199254740992
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          title: Seed
        cost_model:
          anyOf:
          - enum:
            - entity
            - text
            - reading
            type: string
          - type: 'null'
          default: null
          title: Cost Model
          description: 'Default: `reading` if sources have text, `text` if there are sources without, else `entity`.'
        costs:
          $ref: '#/components/schemas/CostOverrides'
          default:
            subject: null
            triple: null
            new_entity: null
            known_entity: null
            same_source: null
            word: null
        budget:
          $ref: '#/components/schemas/Budget'
          default:
            answers: null
            seconds: null
            money: null
            hourly_rate: 0.0
            price_per_answer: 0.0
        threshold:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          title: Threshold
          description: 'Makes the audit a gate: its first measure ends as soon as it is shown to be above or below this.'
        keep_accuracy:
          anyOf:
          - exclusiveMaximum: 1
            exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          title: Keep Accuracy
          description: 'Makes the audit a cleaning: it finds the largest part of the graph that is shown to be this accurate.'
        judge:
          anyOf:
          - $ref: '#/components/schemas/JudgeSpec'
          - type: 'null'
          default: null
          description: Without one, no text leaves the machine.
        unattended:
          default: false
          title: Unattended
          type: boolean
          description: 'Ask no one: end with the judge''s opinion, which is not an accuracy. People can take the audit up
            later.'
        focus:
          anyOf:
          - $ref: '#/components/schemas/Focus'
          - type: 'null'
          default: null
          description: Audit only this group's triples. With the whole graph's audit as `baseline`, none is asked again.
        anytime:
          default: false
          title: Anytime
          type: boolean
          description: Report a wider interval that holds whenever one chooses to stop.
        to_margin:
          default: false
          title: To Margin
          type: boolean
          description: 'For a pair of graphs: go on to the margin even if the winner is clear before.'
      title: AuditSpec
      type: object
    BatchPlanned:
      description: How far a batch should reach if it is to finish the audit. It follows any `estimate.updated` that was due.
      properties:
        topic:
          const: batch.planned
          default: batch.planned
          title: Topic
          type: string
        number:
          default: 0
          title: Number
          type: integer
          description: Of the request.
        ends:
          additionalProperties:
            type: integer
          default: {}
          propertyNames:
            enum:
            - triples
            - linking
            - duplicates
            - completeness
          title: Ends
          type: object
          description: For each measure that is not done, the first draw to leave out.
        final:
          default: true
          title: Final
          type: boolean
          description: If not, some of those draws are yet to be made, and another plan follows once they are.
      title: BatchPlanned
      type: object
    BatchWanted:
      description: Someone wants many tasks at once, to answer away from the server.
      properties:
        topic:
          const: batch.wanted
          default: batch.wanted
          title: Topic
          type: string
        number:
          default: 0
          title: Number
          type: integer
          description: Counts the audit's requests.
        questions:
          default: 0
          title: Questions
          type: integer
          description: The most unanswered questions that the batch may reach over.
        answers:
          default: -1
          title: Answers
          type: integer
          description: How many had been stored.
      title: BatchWanted
      type: object
    Budget:
      additionalProperties: false
      description: The audit ends when any of these is used up.
      properties:
        answers:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Answers
        seconds:
          anyOf:
          - exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          title: Seconds
          description: 'Human time: as measured, and by the cost model for answers that carry no `seconds`.'
        money:
          anyOf:
          - exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          title: Money
          description: Needs `hourly_rate` or `price_per_answer`.
        hourly_rate:
          default: 0
          maximum: 1000000000
          minimum: 0
          title: Hourly Rate
          type: number
        price_per_answer:
          default: 0
          maximum: 1000000000
          minimum: 0
          title: Price Per Answer
          type: number
      title: Budget
      type: object
    Change:
      description: Accuracy now, less accuracy at the earlier audit.
      properties:
        estimate:
          title: Estimate
          type: number
        low:
          title: Low
          type: number
        high:
          title: High
          type: number
      required:
      - estimate
      - low
      - high
      title: Change
      type: object
    CheckReport:
      properties:
        summary:
          title: Summary
          type: string
        triples:
          title: Triples
          type: integer
        suspect:
          title: Suspect
          type: integer
          description: The triples that some finding puts in doubt.
        findings:
          items:
            $ref: '#/components/schemas/Finding'
          title: Findings
          type: array
          description: One for each check that found something.
        nothing_found:
          items:
            type: string
          title: Nothing Found
          type: array
          description: The checks that found nothing.
        not_run:
          additionalProperties:
            type: string
          title: Not Run
          type: object
          description: The checks that do not apply to this graph, and why.
        passed:
          default: true
          title: Passed
          type: boolean
      required:
      - summary
      - triples
      - suspect
      - findings
      - nothing_found
      - not_run
      title: CheckReport
      type: object
    Comparison:
      properties:
        winner:
          anyOf:
          - enum:
            - new
            - old
            - trade-off
            - unclear
            type: string
          - type: 'null'
          title: Winner
          description: Null until the audit stops.
        difference:
          $ref: '#/components/schemas/Figure'
          description: The new graph's accuracy less the old one's.
        right_facts:
          $ref: '#/components/schemas/Figure'
          description: 'The new graph''s correct triples less the old one''s: for each source, or in all if there are no sources.'
        new_accuracy:
          $ref: '#/components/schemas/Figure'
        old_accuracy:
          $ref: '#/components/schemas/Figure'
          description: These two can be far less precise than their difference, since few shared claims are asked.
        new_facts:
          title: New Facts
          type: number
        old_facts:
          title: Old Facts
          type: number
          description: Estimates of each graph's correct triples, counted like `right_facts`.
      required:
      - winner
      - difference
      - right_facts
      - new_accuracy
      - old_accuracy
      - new_facts
      - old_facts
      title: Comparison
      type: object
    Controls:
      description: The part of an audit that its owner can change while it runs.
      properties:
        plan:
          $ref: '#/components/schemas/Plan'
        name:
          title: Name
          type: string
        instructions:
          title: Instructions
          type: string
        lease_seconds:
          title: Lease Seconds
          type: number
        state:
          default: running
          enum:
          - running
          - paused
          - cancelled
          title: State
          type: string
        revision:
          default: 0
          title: Revision
          type: integer
          description: How often the plan has changed.
        judge_endpoint:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Judge Endpoint
          description: A digest of where the judge ran when it was named. Text is sent nowhere else.
      required:
      - plan
      - name
      - instructions
      - lease_seconds
      title: Controls
      type: object
    CostOverrides:
      additionalProperties: false
      description: Seconds that replace the cost model's own.
      properties:
        subject:
          anyOf:
          - maximum: 86400
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Subject
        triple:
          anyOf:
          - maximum: 86400
            minimum: 0.01
            type: number
          - type: 'null'
          default: null
          title: Triple
        new_entity:
          anyOf:
          - maximum: 86400
            minimum: 0.01
            type: number
          - type: 'null'
          default: null
          title: New Entity
        known_entity:
          anyOf:
          - maximum: 86400
            minimum: 0.01
            type: number
          - type: 'null'
          default: null
          title: Known Entity
        same_source:
          anyOf:
          - maximum: 86400
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Same Source
        word:
          anyOf:
          - maximum: 60
            minimum: 0
            type: number
          - type: 'null'
          default: null
          title: Word
      title: CostOverrides
      type: object
    Costs:
      description: Seconds that a person spends.
      properties:
        subject:
          title: Subject
          type: number
        triple:
          title: Triple
          type: number
        new_entity:
          default: 11.0
          title: New Entity
          type: number
        known_entity:
          default: 10.0
          title: Known Entity
          type: number
        same_source:
          default: 0.0
          title: Same Source
          type: number
          description: Saved when the annotator's previous task had the same source.
        word:
          default: 0.0
          title: Word
          type: number
          description: For each word of a source that has to be read. What was read for the previous task is not read again.
      required:
      - subject
      - triple
      title: Costs
      type: object
    CoupledLinkSample:
      description: The last audit's completed linking draws, in the row numbers of its graph.
      properties:
        linked_mentions:
          title: Linked Mentions
          type: integer
        draws:
          items:
            $ref: '#/components/schemas/LinkingDraw'
          title: Draws
          type: array
        groups:
          additionalProperties:
            type: integer
          title: Groups
          type: object
        same_entities:
          additionalProperties:
            $ref: '#/components/schemas/SameEntity'
          title: Same Entities
          type: object
      required:
      - linked_mentions
      - draws
      - groups
      - same_entities
      title: CoupledLinkSample
      type: object
    DeletedTriple:
      maxItems: 2
      minItems: 2
      prefixItems:
      - $ref: '#/components/schemas/TripleNode'
      - $ref: '#/components/schemas/TripleCard'
      type: array
    DesignOptions:
      additionalProperties: false
      description: Constants of the papers' designs. `auto` has none.
      properties:
        cluster_size:
          default: 5
          maximum: 50
          minimum: 1
          title: Cluster Size
          type: integer
          description: 'twcs: the most triples taken from one subject.'
        strata:
          default: 10
          maximum: 100
          minimum: 1
          title: Strata
          type: integer
          description: 'stratified: k, the strata to start with.'
        patience:
          default: 10
          maximum: 10000
          minimum: 0
          title: Patience
          type: integer
          description: 'stratified: h, the failed adjustments after which the strata are stable.'
        fewest_strata:
          default: 3
          maximum: 100
          minimum: 1
          title: Fewest Strata
          type: integer
          description: 'stratified: t, the fewest strata that merging may leave.'
        seed_set:
          default: 50
          maximum: 10000
          minimum: 0
          title: Seed Set
          type: integer
          description: 'kgeval: the triples asked at random before greedy control starts.'
        inferable:
          default: 0.8
          exclusiveMaximum: 1
          exclusiveMinimum: 0.5
          title: Inferable
          type: number
          description: 'kgeval: how sure soft logic must be for a triple to count as inferred.'
      title: DesignOptions
      type: object
    DifferenceBaseline:
      properties:
        labels:
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - $ref: '#/components/schemas/TripleNode'
            - $ref: '#/components/schemas/Verdict'
            type: array
          title: Labels
          type: array
        placed:
          items:
            $ref: '#/components/schemas/Placed'
          title: Placed
          type: array
          description: In order of entity.
        seed:
          title: Seed
          type: integer
          description: For the re-audit's draws. Those of the earlier audits would pick the rows that the user has seen and
            edited.
        triples:
          anyOf:
          - $ref: '#/components/schemas/TripleBaseline'
          - type: 'null'
          description: None if there is no estimate of triple accuracy to build on.
        links:
          items:
            $ref: '#/components/schemas/LinkSample'
          title: Links
          type: array
          description: Oldest first. Empty if there is no estimate of linking accuracy to build on.
        votes:
          additionalProperties:
            items:
              maxItems: 2
              minItems: 2
              prefixItems:
              - $ref: '#/components/schemas/Pattern'
              - type: integer
              type: array
            type: array
          propertyNames:
            enum:
            - triples
            - linking
            - duplicates
            - completeness
          title: Votes
          type: object
          description: How the earlier audits' labels were reached, so that a crowd's errors among them are still allowed
            for.
        retired:
          default: []
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - type: integer
            - $ref: '#/components/schemas/Verdict'
            type: array
          title: Retired
          type: array
          description: The tags and labels of triples that the graph no longer has. An extractor often brings a deleted error
            back.
      required:
      - labels
      - placed
      - seed
      - triples
      - links
      title: DifferenceBaseline
      type: object
    Draw:
      description: 'Units taken at known probabilities: triples, entities or stretches of text.'
      properties:
        key:
          $ref: '#/components/schemas/DrawKey'
        ig:
          $ref: '#/components/schemas/InferenceGraph'
        last:
          title: Last
          type: boolean
          description: Nothing is left to draw after this.
        units:
          default: []
          items:
            $ref: '#/components/schemas/Unit'
          title: Units
          type: array
        baseline:
          default: 0.0
          title: Baseline
          type: number
          description: An unbiased estimate of the sum of prediction/N over all the triples that could have been drawn.
        weight:
          default: 1.0
          title: Weight
          type: number
          description: Of its term in the average. It is fixed before anything about this draw is known; zero for a mere probe.
        reach:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          default: null
          title: Reach
          description: Bounds on the term without its known part, whatever might have been drawn and whatever its labels.
        replacing:
          default: false
          title: Replacing
          type: boolean
          description: It was drawn from the whole population, with replacement, so its term has no known part.
        nomination:
          anyOf:
          - $ref: '#/components/schemas/Nomination'
          - type: 'null'
          default: null
        outlook:
          anyOf:
          - $ref: '#/components/schemas/Outlook'
          - type: 'null'
          default: null
        ranking:
          anyOf:
          - $ref: '#/components/schemas/Ranking'
          - type: 'null'
          default: null
          description: In a cleaning, the first draw after the pilot fixes this.
        place:
          anyOf:
          - $ref: '#/components/schemas/Place'
          - type: 'null'
          default: null
        portions:
          default: []
          items:
            $ref: '#/components/schemas/Portion'
          title: Portions
          type: array
          description: For a draw that takes from several parts, each of which has a term of its own.
        ceiling:
          default: 1.0
          title: Ceiling
          type: number
          description: 'For a draw of a whole block: the largest share of correct triples that certain rules leave to such
            a draw.'
        part:
          default: 0
          title: Part
          type: integer
          description: In a re-audit or a comparison, the part of the graph that it was drawn from.
        given:
          default: false
          title: Given
          type: boolean
          description: It holds the labels that people had beforehand. They are no sample, and it has no weight.
      required:
      - key
      - ig
      - last
      title: Draw
      type: object
    DrawKey:
      maxItems: 2
      minItems: 2
      prefixItems:
      - enum:
        - triples
        - linking
        - duplicates
        - completeness
        title: Measure
        type: string
      - title: Number
        type: integer
      type: array
    DuplicateCard:
      properties:
        entity:
          $ref: '#/components/schemas/EntityCard'
        candidates:
          items:
            $ref: '#/components/schemas/EntityCard'
          title: Candidates
          type: array
        kind:
          const: duplicate
          default: duplicate
          title: Kind
          type: string
      required:
      - entity
      - candidates
      title: DuplicateCard
      type: object
    DuplicateQuestion:
      description: The reply ticks the candidates that are the same thing, and adds the id and name of any found by search.
      properties:
        entity:
          title: Entity
          type: integer
        candidates:
          items:
            type: integer
          title: Candidates
          type: array
          description: The likeliest first.
        kind:
          const: duplicate
          default: duplicate
          title: Kind
          type: string
      required:
      - entity
      - candidates
      title: DuplicateQuestion
      type: object
    Edits:
      enum:
      - 0
      - 1
      - 2
      title: Edits
      type: integer
    Effort:
      properties:
        answers:
          default: 0
          title: Answers
          type: integer
        cost_s:
          default: 0.0
          title: Cost S
          type: number
        answered:
          default: 0
          title: Answered
          type: integer
        conflicts:
          default: 0
          title: Conflicts
          type: integer
        corrections:
          default: 0
          title: Corrections
          type: integer
          description: How often answers have been withdrawn or overruled.
        distrusted:
          default: []
          items:
            type: integer
          title: Distrusted
          type: array
          description: The certain rules that answers have contradicted.
        timed:
          default: 0
          title: Timed
          type: integer
          description: The answers whose time in `cost_s` was measured. The others' is the cost model's.
        machine:
          $ref: '#/components/schemas/MachineTime'
      title: Effort
      type: object
    EntityCard:
      properties:
        id:
          title: Id
          type: string
          description: The user's own id, which in many graphs is its name.
        name:
          title: Name
          type: string
        type:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Type
        description:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Description
        aliases:
          default: []
          items:
            type: string
          title: Aliases
          type: array
          description: Other wordings of its mentions.
        facts:
          default: []
          items:
            type: string
          title: Facts
          type: array
          description: A few of its triples, in words.
        passages:
          default: []
          items:
            $ref: '#/components/schemas/Passage'
          title: Passages
          type: array
          description: A few short stretches of text around its name.
      required:
      - id
      - name
      title: EntityCard
      type: object
    Estimate:
      properties:
        estimate:
          anyOf:
          - type: number
          - type: 'null'
          title: Estimate
          description: None until something has been judged.
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
          description: Both ends are None for a design that has no interval.
        draws:
          title: Draws
          type: integer
          description: The completed draws that it rests on.
        stopped_by:
          anyOf:
          - enum:
            - margin
            - budget
            - exhausted
            - decided
            - unsure
            - unattended
            - cleaned
            type: string
          - type: 'null'
          default: null
          title: Stopped By
        decision:
          anyOf:
          - enum:
            - pass
            - fail
            - undecided
            type: string
          - type: 'null'
          default: null
          title: Decision
        unsure:
          anyOf:
          - $ref: '#/components/schemas/Unsure'
          - type: 'null'
          default: null
        macro:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Macro
          description: 'kgeval only: the mean of the predicates'' accuracies.'
        note:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Note
          description: A caveat to show beside the figure.
        change:
          anyOf:
          - $ref: '#/components/schemas/Change'
          - type: 'null'
          default: null
          description: Re-audits only.
        kept:
          anyOf:
          - $ref: '#/components/schemas/kgaudit__domain__cleaning__records__Kept'
          - type: 'null'
          default: null
          description: Cleanings only. The figures above are then of the whole graph, from its pilot.
        comparison:
          anyOf:
          - $ref: '#/components/schemas/Comparison'
          - type: 'null'
          default: null
          description: For a pair of graphs. The figures above are then the new graph's accuracy.
      required:
      - estimate
      - low
      - high
      - draws
      title: Estimate
      type: object
    EstimateUpdated:
      description: How far the annotators may go.
      properties:
        topic:
          const: estimate.updated
          default: estimate.updated
          title: Topic
          type: string
        horizons:
          additionalProperties:
            type: integer
          propertyNames:
            enum:
            - triples
            - linking
            - duplicates
            - completeness
          title: Horizons
          type: object
          description: For each measure that is not done, the first draw not to start. Empty when the audit has finished.
        revision:
          title: Revision
          type: integer
        corrections:
          title: Corrections
          type: integer
          description: With `revision`, shows whether this takes account of the latest plan and the latest retraction.
      required:
      - horizons
      - revision
      - corrections
      title: EstimateUpdated
      type: object
    EstimateView:
      properties:
        audit_id:
          title: Audit Id
          type: string
        status:
          enum:
          - running
          - paused
          - finished
          - cancelled
          title: Status
          type: string
        stopped_by:
          anyOf:
          - enum:
            - margin
            - budget
            - exhausted
            - decided
            - unsure
            - unattended
            - cleaned
            type: string
          - type: 'null'
          title: Stopped By
        waiting:
          anyOf:
          - $ref: '#/components/schemas/Waiting'
          - type: 'null'
          default: null
          description: Set while a running audit has no new task to give.
        decision:
          anyOf:
          - enum:
            - pass
            - fail
            - undecided
            type: string
          - type: 'null'
          title: Decision
          description: For an audit with thresholds. It passes if every gate does.
        triples:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
          default: null
          description: Null if it is not measured, or until its first draw is labelled.
        linking:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
          default: null
        duplicates:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
          default: null
        completeness:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
          default: null
        margins:
          additionalProperties:
            type: number
          propertyNames:
            enum:
            - triples
            - linking
            - duplicates
            - completeness
          title: Margins
          type: object
        confidence:
          title: Confidence
          type: number
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          title: Threshold
          description: Of the first measure.
        thresholds:
          additionalProperties:
            type: number
          propertyNames:
            enum:
            - triples
            - linking
            - duplicates
            - completeness
          title: Thresholds
          type: object
        answers:
          title: Answers
          type: integer
          description: Every stored answer, also those undone since and those in an unfinished inference graph.
        cost_s:
          title: Cost S
          type: number
          description: 'Their human time: as measured for the `timed` ones, and by the cost model for the others.'
        timed:
          default: 0
          title: Timed
          type: integer
          description: The answers that said how long they took.
        money:
          title: Money
          type: number
        remaining_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Remaining S
          description: A rough forecast of the human time still needed.
        answered:
          title: Answered
          type: integer
          description: Questions that people settled.
        inferred:
          title: Inferred
          type: integer
          description: Triples that certain rules labelled.
        conflicts:
          title: Conflicts
          type: integer
          description: Contradicted rules and disputed questions.
        machine:
          $ref: '#/components/schemas/MachineTime'
        judge:
          anyOf:
          - $ref: '#/components/schemas/JudgeStatus'
          - type: 'null'
          default: null
          description: What the audit's judge has done and spent, and its own opinion of the graph.
        compares:
          default: false
          title: Compares
          type: boolean
          description: It is of a pair of graphs, and its result is `triples.comparison`.
        unattended:
          default: false
          title: Unattended
          type: boolean
          description: 'No one is asked, so there is no accuracy: only the opinion in `judge`.'
        opinion:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Opinion
          description: The result of an unattended audit, in sentences that say whose opinion it is.
      required:
      - audit_id
      - status
      - stopped_by
      - decision
      - margins
      - confidence
      - threshold
      - answers
      - cost_s
      - money
      - remaining_s
      - answered
      - inferred
      - conflicts
      - machine
      title: EstimateView
      type: object
    Example:
      properties:
        name:
          title: Name
          type: string
          description: An entity, a predicate, or a triple in words.
        remark:
          default: ''
          title: Remark
          type: string
      required:
      - name
      title: Example
      type: object
    FactsCard:
      properties:
        id:
          title: Id
          type: string
        passage:
          $ref: '#/components/schemas/Passage'
          description: The source around the stretch, which is its one span.
        context:
          title: Context
          type: integer
          description: 'Where in the passage to start reading: the sentence before the stretch.'
        claims:
          items:
            $ref: '#/components/schemas/TripleCard'
          title: Claims
          type: array
          description: Without passages. The likeliest come first, as do the likeliest statements of each.
        proposed:
          default: []
          items:
            type: string
          title: Proposed
          type: array
          description: Facts that a model thinks are missing, if it has replied by now.
        kind:
          const: facts
          default: facts
          title: Kind
          type: string
      required:
      - id
      - passage
      - context
      - claims
      title: FactsCard
      type: object
    FactsProposed:
      description: The judge has read a stretch that was drawn, and thinks that the graph lacks these facts.
      properties:
        topic:
          const: facts.proposed
          default: facts.proposed
          title: Topic
          type: string
        about:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: string
          - type: integer
          title: About
          type: array
        facts:
          items:
            type: string
          title: Facts
          type: array
      required:
      - about
      - facts
      title: FactsProposed
      type: object
    FactsQuestion:
      properties:
        place:
          title: Place
          type: integer
          description: Tells the stretch from all others in the graph's sources.
        source:
          title: Source
          type: integer
        start:
          title: Start
          type: integer
        end:
          title: End
          type: integer
          description: Code points of the source.
        words:
          title: Words
          type: integer
          description: 'To be read: the stretch, and the sentence before it.'
        claims:
          items:
            type: integer
          title: Claims
          type: array
          description: The triples shown, the likeliest first.
        kind:
          const: facts
          default: facts
          title: Kind
          type: string
      required:
      - place
      - source
      - start
      - end
      - words
      - claims
      title: FactsQuestion
      type: object
    Figure:
      properties:
        estimate:
          title: Estimate
          type: number
        low:
          title: Low
          type: number
        high:
          title: High
          type: number
      required:
      - estimate
      - low
      - high
      title: Figure
      type: object
    Finding:
      properties:
        check:
          title: Check
          type: string
        title:
          title: Title
          type: string
        explanation:
          title: Explanation
          type: string
        counts:
          enum:
          - triple
          - entity
          - predicate
          title: Counts
          type: string
        count:
          title: Count
          type: integer
        triples:
          title: Triples
          type: integer
          description: Those that it touches.
        amount:
          title: Amount
          type: string
          description: Both numbers in words.
        examples:
          items:
            $ref: '#/components/schemas/Example'
          title: Examples
          type: array
          description: Those with the most triples.
        fails:
          default: false
          title: Fails
          type: boolean
          description: It is over its limit.
      required:
      - check
      - title
      - explanation
      - counts
      - count
      - triples
      - amount
      - examples
      title: Finding
      type: object
    Focus:
      additionalProperties: false
      description: One group of a breakdown.
      properties:
        by:
          maxLength: 2000
          minLength: 1
          title: By
          type: string
          description: Such as `predicate`, `document`, `subject_type`, a score or a kept column.
        group:
          maxLength: 20000
          minLength: 1
          title: Group
          type: string
          description: Its name in the breakdown, or in the input.
      required:
      - by
      - group
      title: Focus
      type: object
    GivenLabels:
      properties:
        id:
          title: Id
          type: string
        labels:
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - $ref: '#/components/schemas/TripleNode'
            - $ref: '#/components/schemas/Verdict'
            type: array
          title: Labels
          type: array
      required:
      - id
      - labels
      title: GivenLabels
      type: object
    GraphChecked:
      description: The checks that need no labels have been run on the audit's graph.
      properties:
        topic:
          const: graph.checked
          default: graph.checked
          title: Topic
          type: string
        report:
          $ref: '#/components/schemas/CheckReport'
      required:
      - report
      title: GraphChecked
      type: object
    Group:
      maxItems: 3
      minItems: 3
      prefixItems:
      - title: Code
        type: integer
      - title: Name
        type: string
      - title: Size
        type: integer
      type: array
    Grouping:
      description: One way to divide a graph. It is fixed before any label is seen, and stored with the audit.
      properties:
        by:
          title: By
          type: string
        count:
          title: Count
          type: integer
          description: Of its groups.
        largest:
          items:
            $ref: '#/components/schemas/Group'
          title: Largest
          type: array
      required:
      - by
      - count
      - largest
      title: Grouping
      type: object
    IgAnnotated:
      description: An inference graph was completed, relabelled or reopened.
      properties:
        topic:
          const: ig.annotated
          default: ig.annotated
          title: Topic
          type: string
        key:
          $ref: '#/components/schemas/DrawKey'
        outcome:
          anyOf:
          - $ref: '#/components/schemas/Outcome'
          - type: 'null'
          description: Null when it was reopened.
        costs:
          anyOf:
          - $ref: '#/components/schemas/Costs'
          - type: 'null'
          default: null
          description: The cost model as fitted to the times measured so far, if there are any.
      required:
      - key
      - outcome
      title: IgAnnotated
      type: object
    IgIssued:
      description: An inference graph was drawn. It comes with all the words needed to ask about it.
      properties:
        topic:
          const: ig.issued
          default: ig.issued
          title: Topic
          type: string
        draw:
          oneOf:
          - $ref: '#/components/schemas/Draw'
          - $ref: '#/components/schemas/LinkingDraw'
          - $ref: '#/components/schemas/InferredDraw'
          title: Draw
        triples:
          additionalProperties:
            $ref: '#/components/schemas/TripleCard'
          title: Triples
          type: object
        mentions:
          additionalProperties:
            $ref: '#/components/schemas/MentionCard'
          title: Mentions
          type: object
        facts:
          additionalProperties:
            $ref: '#/components/schemas/TripleFacts'
          title: Facts
          type: object
        rules:
          additionalProperties:
            $ref: '#/components/schemas/RuleCard'
          title: Rules
          type: object
          description: Those that no earlier message described.
        cards:
          default: []
          items:
            anyOf:
            - $ref: '#/components/schemas/DuplicateCard'
            - $ref: '#/components/schemas/FactsCard'
          title: Cards
          type: array
          description: For the inference graph's standalone `questions`, in their order.
      required:
      - draw
      - triples
      - mentions
      - facts
      - rules
      title: IgIssued
      type: object
    IgsWanted:
      description: The annotators are running short of inference graphs.
      properties:
        topic:
          const: ig.wanted
          default: ig.wanted
          title: Topic
          type: string
        measure:
          enum:
          - triples
          - linking
          - duplicates
          - completeness
          title: Measure
          type: string
        total:
          title: Total
          type: integer
          description: How many draws of this measure should exist.
      required:
      - measure
      - total
      title: IgsWanted
      type: object
    InferenceGraph:
      description: Holds every triple and mention that its instances name, and only instances that may settle a label.
      properties:
        triples:
          default: []
          items:
            $ref: '#/components/schemas/TripleNode'
          title: Triples
          type: array
        mentions:
          default: []
          items:
            $ref: '#/components/schemas/MentionNode'
          title: Mentions
          type: array
        instances:
          default: []
          items:
            $ref: '#/components/schemas/RuleInstance'
          title: Instances
          type: array
        questions:
          default: []
          items:
            anyOf:
            - $ref: '#/components/schemas/DuplicateQuestion'
            - $ref: '#/components/schemas/FactsQuestion'
          title: Questions
          type: array
      title: InferenceGraph
      type: object
    Inferred:
      maxItems: 3
      minItems: 3
      prefixItems:
      - title: Micro
        type: number
      - title: Macro
        type: number
      - title: Covered
        type: number
      type: array
    InferredDraw:
      description: A triple that was picked and not sampled, by a design without an interval.
      properties:
        key:
          $ref: '#/components/schemas/DrawKey'
        ig:
          $ref: '#/components/schemas/InferenceGraph'
        last:
          title: Last
          type: boolean
          description: Nothing is left to draw after this.
        inferred:
          anyOf:
          - $ref: '#/components/schemas/Inferred'
          - type: 'null'
          description: None until something has a label.
        part:
          default: 0
          title: Part
          type: integer
          description: In a re-audit or a comparison, the part of the graph that it was drawn from.
        given:
          default: false
          title: Given
          type: boolean
          description: It holds the labels that people had beforehand. They are no sample, and it has no weight.
      required:
      - key
      - ig
      - last
      - inferred
      title: InferredDraw
      type: object
    JointDraws:
      maxItems: 4
      minItems: 4
      prefixItems:
      - title: Trust
        type: number
      - title: Weight
        type: number
      - title: Thrift
        type: number
      - items:
          $ref: '#/components/schemas/Draw'
        title: Draws
        type: array
      type: array
    JudgeReported:
      description: The judge has given more verdicts, or has stopped.
      properties:
        topic:
          const: judge.reported
          default: judge.reported
          title: Topic
          type: string
        status:
          $ref: '#/components/schemas/JudgeStatus'
        opinions:
          additionalProperties:
            $ref: '#/components/schemas/JudgeVerdict'
          title: Opinions
          type: object
          description: Those on triples that were drawn before they were judged. In an unattended audit, all.
        claims:
          additionalProperties:
            $ref: '#/components/schemas/TripleCard'
          default: {}
          title: Claims
          type: object
          description: 'In an unattended audit, where nothing is drawn: what the opinions are about, without passages.'
        revision:
          title: Revision
          type: integer
        doubted:
          default: []
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - type: string
            - type: integer
            type: array
          title: Doubted
          type: array
          description: The groups on which its verdicts are clearly lower than on the rest.
      required:
      - status
      - opinions
      - revision
      title: JudgeReported
      type: object
    JudgeSpec:
      additionalProperties: false
      description: A model that predicts people's answers. Where it runs, and its key, are the operator's settings.
      properties:
        model:
          maxLength: 200
          minLength: 1
          title: Model
          type: string
        max_calls:
          anyOf:
          - maximum: 1000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Max Calls
        max_tokens:
          anyOf:
          - maximum: 1000000000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          title: Max Tokens
          description: When either cap is reached, the audit goes on without new verdicts.
      required:
      - model
      title: JudgeSpec
      type: object
    JudgeStatus:
      properties:
        model:
          title: Model
          type: string
        state:
          default: working
          enum:
          - working
          - ahead
          - capped
          - unreachable
          title: State
          type: string
          description: '`ahead`: it has judged all that is wanted for now.'
        judged:
          default: 0
          title: Judged
          type: integer
        pending:
          default: 0
          title: Pending
          type: integer
          description: Claims that it is yet to judge, of those wanted now.
        without_verdict:
          default: 0
          title: Without Verdict
          type: integer
          description: Claims on which it refused, or never gave a usable reply.
        usage:
          $ref: '#/components/schemas/Usage'
          default:
            calls: 0
            tokens: 0
            failed_calls: 0
            cached: 0
        problem:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Problem
          description: The latest failure.
        accepts:
          anyOf:
          - $ref: '#/components/schemas/Acceptance'
          - type: 'null'
          default: null
        enough:
          default: false
          title: Enough
          type: boolean
          description: It has given a verdict on at least half of the sample for its own estimate.
        decision:
          anyOf:
          - enum:
            - pass
            - fail
            - undecided
            type: string
          - type: 'null'
          default: null
          title: Decision
          description: Where the model's opinion lies against the threshold, once an unattended audit that has one has ended.
      required:
      - model
      title: JudgeStatus
      type: object
    JudgeVerdict:
      properties:
        probability:
          anyOf:
          - type: number
          - type: 'null'
          title: Probability
          description: That a person would call the claim correct. None if the judge gave no usable verdict.
        reason:
          default: ''
          title: Reason
          type: string
        quote:
          default: ''
          title: Quote
          type: string
      required:
      - probability
      title: JudgeVerdict
      type: object
    Label:
      maxItems: 2
      minItems: 1
      prefixItems:
      - $ref: '#/components/schemas/Verdict'
      - default: -1
        title: Rule
        type: integer
      type: array
    LinkSample:
      description: One audit's completed linking draws, in the row numbers of its graph.
      properties:
        linked_mentions:
          title: Linked Mentions
          type: integer
        draws:
          items:
            $ref: '#/components/schemas/LinkingDraw'
          title: Draws
          type: array
        groups:
          additionalProperties:
            type: integer
          title: Groups
          type: object
        changed:
          title: Changed
          type: number
          description: The share of the measure that differs in the next version. Linking accuracy cannot have moved by more.
      required:
      - linked_mentions
      - draws
      - groups
      - changed
      title: LinkSample
      type: object
    LinkingDraw:
      description: Some mentions of one entity.
      properties:
        key:
          $ref: '#/components/schemas/DrawKey'
        ig:
          $ref: '#/components/schemas/InferenceGraph'
        last:
          title: Last
          type: boolean
          description: Nothing is left to draw after this.
        visit:
          $ref: '#/components/schemas/Visit'
        part:
          default: 0
          title: Part
          type: integer
          description: In a re-audit or a comparison, the part of the graph that it was drawn from.
        given:
          default: false
          title: Given
          type: boolean
          description: It holds the labels that people had beforehand. They are no sample, and it has no weight.
      required:
      - key
      - ig
      - last
      - visit
      title: LinkingDraw
      type: object
    MachineTime:
      properties:
        rollouts:
          default: 0
          title: Rollouts
          type: integer
        hits:
          default: 0
          title: Hits
          type: integer
          description: Choices of a task that speculation had ready.
        misses:
          default: 0
          title: Misses
          type: integer
        machine_s:
          default: 0.0
          title: Machine S
          type: number
        overlapped_s:
          default: 0.0
          title: Overlapped S
          type: number
          description: The part of `machine_s` spent while someone was reading, which costs no waiting.
      title: MachineTime
      type: object
    MentionCard:
      properties:
        id:
          title: Id
          type: string
          description: The user's own id.
        surface:
          title: Surface
          type: string
        entity:
          title: Entity
          type: string
        passages:
          default: []
          items:
            $ref: '#/components/schemas/Passage'
          title: Passages
          type: array
        triples:
          default: []
          items:
            type: string
          title: Triples
          type: array
          description: 'For a mention with no text to show: some of the triples that it is part of, in words.'
      required:
      - id
      - surface
      - entity
      title: MentionCard
      type: object
    MentionNode:
      maxItems: 4
      minItems: 3
      prefixItems:
      - title: Mention
        type: integer
      - title: Entity
        type: integer
      - title: Source
        type: integer
      - default: true
        title: Scored
        type: boolean
      type: array
    MentionQuestion:
      maxItems: 3
      minItems: 2
      prefixItems:
      - $ref: '#/components/schemas/MentionNode'
      - items:
          $ref: '#/components/schemas/MentionNode'
        title: Candidates
        type: array
      - default: false
        title: Final
        type: boolean
      type: array
    Nomination:
      maxItems: 3
      minItems: 3
      prefixItems:
      - title: Start
        type: integer
      - title: End
        type: integer
      - title: Ready
        type: boolean
      type: array
    Origin:
      description: A claim's id in each of the graphs that has it.
      properties:
        new:
          anyOf:
          - type: string
          - type: 'null'
          title: New
        old:
          anyOf:
          - type: string
          - type: 'null'
          title: Old
        reworded:
          default: false
          title: Reworded
          type: boolean
          description: Only the old graph has it, but the new one has the same subject, predicate and object.
      required:
      - new
      - old
      title: Origin
      type: object
    Outcome:
      description: The labels of every scored node of one inference graph.
      properties:
        triples:
          additionalProperties:
            $ref: '#/components/schemas/Label'
          title: Triples
          type: object
        groups:
          additionalProperties:
            type: integer
          title: Groups
          type: object
          description: 'For each mention, a mention that stands for all of its entity''s that are the same thing; NONE if
            unsure.


            Groups are comparable across the whole audit: when one is renamed, each outcome that names it is issued again.'
        tallies:
          default: []
          items:
            $ref: '#/components/schemas/Tally'
          title: Tallies
          type: array
          description: One for each labelled question of the inference graph on which the crowd voted.
        replies:
          default: []
          items:
            anyOf:
            - $ref: '#/components/schemas/Selection'
            - type: 'null'
          title: Replies
          type: array
          description: To the inference graph's standalone `questions`, in their order. None where people were unsure.
      required:
      - triples
      - groups
      title: Outcome
      type: object
    Outlook:
      maxItems: 3
      minItems: 2
      prefixItems:
      - title: Variance
        type: number
      - title: Exposure
        type: number
      - default: 1.0
        title: Reliance
        type: number
      type: array
    Pairing:
      description: How the claims of two graphs overlap.
      properties:
        new:
          title: New
          type: string
        old:
          title: Old
          type: string
          description: The graphs' names.
        only_new:
          title: Only New
          type: integer
        only_old:
          title: Only Old
          type: integer
        shared:
          title: Shared
          type: integer
        sources:
          title: Sources
          type: integer
          description: Those with a claim in either graph.
        by_source:
          title: By Source
          type: boolean
          description: A claim counts as shared only if both graphs give the same sources for it.
      required:
      - new
      - old
      - only_new
      - only_old
      - shared
      - sources
      - by_source
      title: Pairing
      type: object
    Passage:
      properties:
        source:
          title: Source
          type: string
        text:
          title: Text
          type: string
          description: The source, or the part of a very long one around the spans.
        spans:
          default: []
          items:
            $ref: '#/components/schemas/Span'
          title: Spans
          type: array
        part:
          anyOf:
          - items:
              type: integer
            type: array
          - type: 'null'
          default: null
          title: Part
          description: 'For a part of a very long source: the code points at which it starts and ends, and the source''s length.'
        document:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Document
          description: The title of the document that the source is a chunk of.
      required:
      - source
      - text
      title: Passage
      type: object
    Pattern:
      maxItems: 4
      minItems: 4
      prefixItems:
      - title: 'Yes'
        type: integer
      - title: 'No'
        type: integer
      - title: Label
        type: boolean
      - title: Trusted
        type: boolean
      type: array
    Place:
      maxItems: 3
      minItems: 2
      prefixItems:
      - title: Band
        type: integer
      - title: Widest
        type: integer
      - default: 0
        title: Rank
        type: integer
      type: array
    Placed:
      maxItems: 2
      minItems: 2
      prefixItems:
      - $ref: '#/components/schemas/MentionNode'
      - title: Group
        type: integer
      type: array
    Plan:
      description: A spec with nothing left to default.
      properties:
        spec:
          $ref: '#/components/schemas/AuditSpec'
        population:
          $ref: '#/components/schemas/Population'
        measures:
          items:
            enum:
            - triples
            - linking
            - duplicates
            - completeness
            type: string
          title: Measures
          type: array
        costs:
          $ref: '#/components/schemas/Costs'
        seed:
          title: Seed
          type: integer
        wald:
          default: false
          title: Wald
          type: boolean
          description: 'For simulations only: the papers'' interval, which does not keep its promise.'
        trust_all_rules:
          default: false
          title: Trust All Rules
          type: boolean
          description: 'For simulations only: let uncertain rules settle labels, as the papers do.'
        question:
          anyOf:
          - enum:
            - supported
            - 'true'
            type: string
          - type: 'null'
          default: null
          title: Question
          description: None in an audit that was stored without one. There, as under `true`, rules reach across sources.
        method:
          default: 1
          title: Method
          type: integer
          description: The version of the statistics, so that a stored audit replays to the same figures. New audits get METHOD.
        fact_scope:
          default: ''
          title: Fact Scope
          type: string
          description: 'For completeness: what counts as a fact, by the graph''s own predicates and entity types.'
        decided_with_margin:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Decided With Margin
          description: 'Set when a gate that has decided is given a tighter margin: the one that it had. It then runs to the
            new one.'
      required:
      - spec
      - population
      - measures
      - costs
      - seed
      title: Plan
      type: object
    Population:
      description: What there is to audit in one graph.
      properties:
        triples:
          title: Triples
          type: integer
        mentions:
          title: Mentions
          type: integer
        linked_mentions:
          title: Linked Mentions
          type: integer
          description: Mentions that share their entity with another.
        pairs:
          title: Pairs
          type: integer
        has_sources:
          title: Has Sources
          type: boolean
        has_text:
          default: false
          title: Has Text
          type: boolean
          description: Nearly every triple has a source with text.
        source_words:
          default: 0
          title: Source Words
          type: integer
          description: The words in the passages of an average triple.
        source_triples:
          default: 1.0
          title: Source Triples
          type: number
          description: The triples of an average source.
        rules_cross_sources:
          default: false
          title: Rules Cross Sources
          type: boolean
          description: Certain rules relate triples of different sources.
        mentions_are_names:
          default: false
          title: Mentions Are Names
          type: boolean
          description: A mention is only its entity's own name in a chunk, with no wording or place of its own.
        entities:
          default: 0
          title: Entities
          type: integer
          description: Every subject, object and linked or listed entity, literal values included.
        text_bytes:
          default: 0
          title: Text Bytes
          type: integer
          description: Of all its sources, whether or not they gave a triple.
        pair:
          anyOf:
          - $ref: '#/components/schemas/Pairing'
          - type: 'null'
          default: null
          description: Set if the graph is the union of two, which its audits compare.
      required:
      - triples
      - mentions
      - linked_mentions
      - pairs
      - has_sources
      title: Population
      type: object
    Portion:
      maxItems: 3
      minItems: 3
      prefixItems:
      - title: Part
        type: integer
      - title: Units
        type: integer
      - title: Weight
        type: number
      type: array
    QuestionsSetAside:
      description: No one was at hand to vote on these, so their leading replies stand as labels until someone does.
      properties:
        topic:
          const: questions.set_aside
          default: questions.set_aside
          title: Topic
          type: string
        questions:
          items:
            anyOf:
            - $ref: '#/components/schemas/TripleNode'
            - $ref: '#/components/schemas/MentionQuestion'
            - $ref: '#/components/schemas/DuplicateQuestion'
            - $ref: '#/components/schemas/FactsQuestion'
          title: Questions
          type: array
      required:
      - questions
      title: QuestionsSetAside
      type: object
    Ranking:
      description: The order in which triples are kept. It is fixed after the pilot, before the draws that test it.
      properties:
        by:
          title: By
          type: string
        sizes:
          items:
            type: integer
          title: Sizes
          type: array
          description: For each cut, how many of the best-ranked triples it holds.
        risks:
          items:
            type: number
          title: Risks
          type: array
          description: For each cut, its own part of the chance of a false claim.
        lowest:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Lowest
          type: array
          description: For each cut, the score of its last triple, if that has one.
        pilot_bands:
          items:
            type: integer
          title: Pilot Bands
          type: array
          description: For each draw of the pilot, the strictest cut that holds its triple.
        checksum:
          title: Checksum
          type: integer
          description: Of the whole order, which is worked out again when it is needed.
        planned:
          default: 300
          title: Planned
          type: integer
          description: The number of labels for which the bets are sized.
      required:
      - by
      - sizes
      - risks
      - lowest
      - pilot_bands
      - checksum
      title: Ranking
      type: object
    RatioBaseline:
      properties:
        labels:
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - $ref: '#/components/schemas/TripleNode'
            - $ref: '#/components/schemas/Verdict'
            type: array
          title: Labels
          type: array
        placed:
          items:
            $ref: '#/components/schemas/Placed'
          title: Placed
          type: array
          description: In order of entity.
        audits:
          items:
            $ref: '#/components/schemas/AuditSamples'
          title: Audits
          type: array
          description: Oldest first. Empty if there is no earlier sample of triples to build on.
        comparable:
          title: Comparable
          type: boolean
          description: The last samples are those of the audit named, so a change since then can be given.
        versions_array:
          title: Versions Array
          type: string
          description: Names the array, stored with the graph, that gives the number of the version that added each triple.
        linking_seed:
          title: Linking Seed
          type: integer
        linking:
          anyOf:
          - $ref: '#/components/schemas/CoupledLinkSample'
          - type: 'null'
        votes:
          additionalProperties:
            items:
              maxItems: 2
              minItems: 2
              prefixItems:
              - $ref: '#/components/schemas/Pattern'
              - type: integer
              type: array
            type: array
          propertyNames:
            enum:
            - triples
            - linking
            - duplicates
            - completeness
          title: Votes
          type: object
          description: How the earlier audits' labels were reached, so that a crowd's errors among them are still allowed
            for.
        retired:
          default: []
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - type: integer
            - $ref: '#/components/schemas/Verdict'
            type: array
          title: Retired
          type: array
          description: The tags and labels of triples that the graph no longer has. An extractor often brings a deleted error
            back.
      required:
      - labels
      - placed
      - audits
      - comparable
      - versions_array
      - linking_seed
      - linking
      title: RatioBaseline
      type: object
    RatioSample:
      description: The completed draws of one audit from one part of its graph, in the row numbers of that graph.
      properties:
        size:
          title: Size
          type: integer
        draws:
          items:
            $ref: '#/components/schemas/Draw'
          title: Draws
          type: array
        verdicts:
          additionalProperties:
            $ref: '#/components/schemas/Verdict'
          title: Verdicts
          type: object
        now:
          $ref: '#/components/schemas/kgaudit__domain__ratio_baselines__Kept'
        before:
          $ref: '#/components/schemas/kgaudit__domain__ratio_baselines__Kept'
          description: In the version before this one.
      required:
      - size
      - draws
      - verdicts
      - now
      - before
      title: RatioSample
      type: object
    ReviewPolicy:
      additionalProperties: false
      properties:
        min_votes:
          default: 2
          maximum: 15
          minimum: 1
          title: Min Votes
          type: integer
          description: The fewest crowd votes that settle a question. Unless this is 1, two of them must agree.
        max_votes:
          default: 5
          maximum: 15
          minimum: 1
          title: Max Votes
          type: integer
          description: After this many the leading reply is taken, and the question is listed for the owner if it is still
            in doubt.
        certainty:
          default: 0.85
          exclusiveMaximum: 1
          minimum: 0.5
          title: Certainty
          type: number
          description: How likely the leading reply must be, given its voters' reliability.
        gold_share:
          default: 0
          maximum: 0.5
          minimum: 0
          title: Gold Share
          type: number
          description: The share of a crowd annotator's tasks that repeat a question which a trusted person has settled.
      title: ReviewPolicy
      type: object
    RuleCard:
      properties:
        text:
          title: Text
          type: string
          description: In the native syntax.
        certain:
          title: Certain
          type: boolean
        precision:
          anyOf:
          - type: number
          - type: 'null'
          title: Precision
          description: What the rule claims for itself.
        instances:
          title: Instances
          type: integer
        capped:
          default: false
          title: Capped
          type: boolean
          description: It has more instances than were kept.
      required:
      - text
      - certain
      - precision
      - instances
      title: RuleCard
      type: object
    RuleInstance:
      maxItems: 4
      minItems: 3
      prefixItems:
      - title: Rule
        type: integer
      - items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: integer
          - type: boolean
          type: array
        title: Body
        type: array
      - maxItems: 2
        minItems: 2
        prefixItems:
        - type: integer
        - type: boolean
        title: Head
        type: array
      - default: []
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: integer
          - type: integer
          type: array
        title: Links
        type: array
      type: array
    RuleWithdrawn:
      description: The owner no longer vouches for a certain rule. What it inferred is asked instead.
      properties:
        topic:
          const: rule.withdrawn
          default: rule.withdrawn
          title: Topic
          type: string
        rule:
          title: Rule
          type: integer
      required:
      - rule
      title: RuleWithdrawn
      type: object
    SameEntity:
      maxItems: 2
      minItems: 2
      prefixItems:
      - title: Entity
        type: integer
      - items:
          type: integer
        title: Mentions
        type: array
      type: array
    Sample:
      description: The completed draws of one audit from one set of triples, in the row numbers of that audit.
      properties:
        size:
          title: Size
          type: integer
          description: Of the set.
        draws:
          items:
            $ref: '#/components/schemas/Draw'
          title: Draws
          type: array
        verdicts:
          additionalProperties:
            $ref: '#/components/schemas/Verdict'
          title: Verdicts
          type: object
        rows:
          additionalProperties:
            type: integer
          title: Rows
          type: object
          description: For each of those triples that the re-audit's graph still has, its row there.
        drawn_in:
          additionalProperties:
            additionalProperties:
              type: integer
            type: object
          title: Drawn In
          type: object
          description: For each of them, deleted or not, the re-audit's groups that succeed those that it was in when drawn.
      required:
      - size
      - draws
      - verdicts
      title: Sample
      type: object
    ScoreSummary:
      properties:
        is_probability:
          title: Is Probability
          type: boolean
          description: All its values lie between 0 and 1.
        cutoff:
          title: Cutoff
          type: number
          description: 'It accepts a claim from this value upwards: 0.5 for a probability, and otherwise its median.'
        accepts:
          title: Accepts
          type: number
          description: The share of the triples that have a value.
        triples:
          title: Triples
          type: integer
          description: Those that have a value.
      required:
      - is_probability
      - cutoff
      - accepts
      - triples
      title: ScoreSummary
      type: object
    Selection:
      description: The reply to a standalone question, unless that is `Verdict.UNSURE`.
      properties:
        ticked:
          items:
            type: integer
          title: Ticked
          type: array
          description: The row numbers of the things shown that the person picked, in rising order.
        added:
          default: []
          items:
            items:
              type: string
            type: array
          title: Added
          type: array
          description: What they put in themselves, in words.
      required:
      - ticked
      title: Selection
      type: object
    Span:
      description: Unicode code points of the passage's `text`; `end` is exclusive.
      properties:
        start:
          title: Start
          type: integer
        end:
          title: End
          type: integer
        role:
          enum:
          - subject
          - object
          - mention
          - evidence
          title: Role
          type: string
          description: '`evidence` is a sentence that is likely to settle the claim. Those come in the order in which to read
            them.'
      required:
      - start
      - end
      - role
      title: Span
      type: object
    Tally:
      maxItems: 5
      minItems: 5
      prefixItems:
      - maxItems: 2
        minItems: 2
        prefixItems:
        - type: string
        - type: integer
        title: About
        type: array
      - title: 'Yes'
        type: integer
      - title: 'No'
        type: integer
      - anyOf:
        - type: boolean
        - type: 'null'
        title: Label
      - enum:
        - trusted
        - crowd
        - split
        - unconfirmed
        title: Basis
        type: string
      type: array
    TripleBaseline:
      properties:
        estimates:
          items:
            $ref: '#/components/schemas/WeightedSum'
          title: Estimates
          type: array
          description: Oldest first. The last is that of the audit named.
        evidence:
          anyOf:
          - type: number
          - type: 'null'
          title: Evidence
          description: Behind that estimate, in simple random labels. None if it is exact.
        earlier_size:
          title: Earlier Size
          type: integer
        size:
          title: Size
          type: integer
        added:
          title: Added
          type: integer
        added_array:
          title: Added Array
          type: string
          description: Names the array, stored with the graph, that marks the added triples.
        labelled_deleted:
          additionalProperties:
            $ref: '#/components/schemas/Verdict'
          title: Labelled Deleted
          type: object
          description: By their rows in the earlier graph.
        unlabelled_deleted:
          title: Unlabelled Deleted
          type: integer
        deleted_sample:
          items:
            $ref: '#/components/schemas/DeletedTriple'
          title: Deleted Sample
          type: array
          description: 'Of the unlabelled ones, in random order: as many as it could pay to ask about.'
        joint:
          anyOf:
          - $ref: '#/components/schemas/JointDraws'
          - type: 'null'
          default: null
          description: If given, `deleted_sample` holds the deleted triples in its draws.
        edits:
          $ref: '#/components/schemas/Edits'
          default: 2
          description: Since the oldest of the `estimates`.
        turnovers:
          additionalProperties:
            additionalProperties:
              $ref: '#/components/schemas/Turnover'
            type: object
          title: Turnovers
          type: object
          description: Since each of the `estimates`, in proportion to its weight in the last.
      required:
      - estimates
      - evidence
      - earlier_size
      - size
      - added
      - added_array
      - labelled_deleted
      - unlabelled_deleted
      - deleted_sample
      title: TripleBaseline
      type: object
    TripleCard:
      properties:
        id:
          title: Id
          type: string
          description: The user's own id.
        subject:
          title: Subject
          type: string
        predicate:
          title: Predicate
          type: string
          description: Empty for an edge that has only a description.
        object:
          title: Object
          type: string
        description:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Description
          description: The claim in a sentence, where the input has one.
        passages:
          default: []
          items:
            $ref: '#/components/schemas/Passage'
          title: Passages
          type: array
          description: From every source of the claim, the one with the best evidence first.
        statements:
          default: []
          items:
            type: string
          title: Statements
          type: array
          description: The parts of a description that was merged from several. The claim is correct only if all of them are.
      required:
      - id
      - subject
      - predicate
      - object
      title: TripleCard
      type: object
    TripleFacts:
      description: What the report knows of a triple, and an annotator must not.
      properties:
        confidence:
          anyOf:
          - type: number
          - type: 'null'
          title: Confidence
        concluded_by:
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - type: integer
            - type: boolean
            type: array
          title: Concluded By
          type: array
          description: The rules that have it as their head, and whether they call it correct.
        instances:
          default: []
          items:
            $ref: '#/components/schemas/RuleInstance'
          title: Instances
          type: array
          description: The first few instances of those rules, by which the report tests them.
        scores:
          additionalProperties:
            type: number
          title: Scores
          type: object
          description: Besides its confidence.
        opinion:
          anyOf:
          - $ref: '#/components/schemas/JudgeVerdict'
          - type: 'null'
          default: null
          description: The judge's, if it had one when the triple was drawn.
        groups:
          additionalProperties:
            type: integer
          title: Groups
          type: object
        origin:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
          default: null
          description: In a comparison.
      required:
      - confidence
      - concluded_by
      title: TripleFacts
      type: object
    TripleNode:
      maxItems: 6
      minItems: 4
      prefixItems:
      - title: Triple
        type: integer
      - title: Subject
        type: integer
      - title: Source
        type: integer
      - title: Prediction
        type: number
      - default: true
        title: Scored
        type: boolean
      - default: 0
        title: Words
        type: integer
      type: array
    Turnover:
      maxItems: 2
      prefixItems:
      - default: 0.0
        title: Left
        type: number
      - default: 0.0
        title: Joined
        type: number
      type: array
    Unit:
      maxItems: 3
      minItems: 3
      prefixItems:
      - title: Triple
        type: integer
      - title: Weight
        type: number
      - title: Prediction
        type: number
      type: array
    Unsure:
      description: How much people could not judge, and what accuracy would be were all of it wrong, or all of it right.
      properties:
        share:
          title: Share
          type: number
        if_wrong:
          title: If Wrong
          type: number
        if_right:
          title: If Right
          type: number
      required:
      - share
      - if_wrong
      - if_right
      title: Unsure
      type: object
    Usage:
      properties:
        calls:
          default: 0
          title: Calls
          type: integer
        tokens:
          default: 0
          title: Tokens
          type: integer
          description: As the endpoint counted them, or estimated if it did not.
        failed_calls:
          default: 0
          title: Failed Calls
          type: integer
        cached:
          default: 0
          title: Cached
          type: integer
          description: Verdicts that an earlier audit had paid for.
      title: Usage
      type: object
    Verdict:
      enum:
      - correct
      - incorrect
      - unsure
      title: Verdict
      type: string
    Visit:
      properties:
        entity:
          title: Entity
          type: integer
        size:
          title: Size
          type: integer
          description: All the mentions linked to the entity.
        share:
          title: Share
          type: number
          description: The entity's part of what can be wrong. Over all entities these add up to 1.
        at_stake:
          default: 1.0
          title: At Stake
          type: number
          description: 'How much of the measure can be wrong: all of it for pairs, but a mention always agrees with itself.'
        level:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Level
          description: 'With this visit, each entity has had the chance `min(1, level·share)` of being sampled.


            None if entities are drawn with replacement, in which case the visit is scored on its own mentions alone.'
        predictors:
          default: []
          items:
            type: number
          title: Predictors
          type: array
          description: What is known of the entity beforehand, less its mean over all entities, weighted by share.
      required:
      - entity
      - size
      - share
      title: Visit
      type: object
    Waiting:
      properties:
        reason:
          enum:
          - votes
          - splits
          - colleagues
          - platform
          - draws
          - paused
          title: Reason
          type: string
        message:
          title: Message
          type: string
          description: What the audit waits for and who can end the wait, in sentences to show as they are.
      required:
      - reason
      - message
      title: Waiting
      type: object
    WeightedSum:
      description: One audit's estimate, as a weighted sum of the estimate before it and of the accuracies in its own samples.
      properties:
        earlier:
          title: Earlier
          type: number
        samples:
          items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - $ref: '#/components/schemas/Sample'
            type: array
          title: Samples
          type: array
          description: Deleted triples have negative weights.
      required:
      - earlier
      - samples
      title: WeightedSum
      type: object
    WorkChanged:
      description: The audit began or ceased to wait, or its labels changed without an answer.
      properties:
        topic:
          const: work.changed
          default: work.changed
          title: Topic
          type: string
        waiting:
          anyOf:
          - $ref: '#/components/schemas/Waiting'
          - type: 'null'
        effort:
          $ref: '#/components/schemas/Effort'
      required:
      - waiting
      - effort
      title: WorkChanged
      type: object
    kgaudit__domain__cleaning__records__Kept:
      description: The part of a graph that is shown to reach the target, at the audit's confidence.
      properties:
        target:
          title: Target
          type: number
        triples:
          title: Triples
          type: integer
        share:
          title: Share
          type: number
        accuracy:
          anyOf:
          - type: number
          - type: 'null'
          title: Accuracy
          description: A best guess. What is shown is that it is at least `target`. None if nothing is kept.
        confirmed:
          title: Confirmed
          type: integer
          description: Those labelled correct. They are kept wherever they rank, and no other labelled triple is.
        cut:
          title: Cut
          type: integer
          description: The unlabelled triples among this many best-ranked ones are kept. 0 if no cut is shown to reach the
            target.
        ranked_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Ranked By
          description: A score's name, `(judge)` or `(learned)`. None during the pilot.
        lowest_score:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Lowest Score
          description: At the cut. Of the triples that tie there, some may be dropped.
      required:
      - target
      - triples
      - share
      - accuracy
      - confirmed
      - cut
      title: Kept
      type: object
    kgaudit__domain__ratio_baselines__Kept:
      description: What one later version has left of the triples that a sample was drawn from.
      properties:
        size:
          title: Size
          type: integer
        rows:
          additionalProperties:
            type: integer
          title: Rows
          type: object
          description: For each labelled triple that is left, its row in that version.
        errors_removed:
          default: false
          title: Errors Removed
          type: boolean
          description: Errors that the audits found were deleted more often than chance, so the rest are no fair sample.
      required:
      - size
      - rows
      title: Kept
      type: object
