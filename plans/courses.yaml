# A whole stack (examples/courses): PostgreSQL, Redis, a payment provider over HTTPS, a mail worker and two users.
# `--set bug=none` makes new correct.
ordeal: 1
name: courses
vars: {bug: all, python: /usr/bin/python3}

service:
  driver: http
  cwd: ../examples/courses
  env_file: ../examples/courses/service.env
  env:
    PORT: "{{port}}"
    DATABASE_URL: "{{link.db.url}}"
    REDIS_URL: "{{link.logins.url}}"
    PAYMENTS_URL: "{{link.payments.url}}"
    SMTP_SERVER: "{{link.mail}}"
  workers:
    mailer: {run: ["{{var.python}}", mailer.py]}
  ready: {send: GET /health}
  headers: {Authorization: "Bearer {{last.token}}"}
  wipe: true
old:
  run: ["{{var.python}}", -B, old.py]
new:
  run: ["{{var.python}}", -B, new.py]
  env: {BUG: "{{var.bug}}"}

links:
  db: {postgres: {init: ../examples/courses/schema.sql}}
  logins: {redis: {}}
  mail: {smtp: {}}
  payments:
    tls: true
    stub:
      POST /charges:
        - {when: .request.body.cents > 40000, status: 402}
        - {body: {id: "ch_{{fresh}}"}, once_per: '.request.headers["idempotency-key"]'}
quiet: {until: .state.db.outbox | all(.sent)}

users: [ada, alan]
setup:
  - {op: log_in, as: ada, args: {email: ada@school.test}}
  - {op: log_in, as: alan, args: {email: alan@school.test}}

operations:
  log_in:
    weight: 0
    args: {email: string}
    send: {method: POST, path: /login, body: {email: "{{arg.email}}"}}
    yields: {token: .outcome.body.token}
  open_course:
    args:
      cents: {minimum: 1, maximum: 50000, type: integer}
      seats: {minimum: 1, maximum: 3, type: integer}
    send: {method: POST, path: /courses, body: {cents: "{{arg.cents}}", seats: "{{arg.seats}}"}}
    yields: {course: .outcome.body.id}
  reserve:
    args: {course: {from: course}}
    send: POST /courses/{{arg.course}}/bookings
    yields: {booking: .outcome.body.id}
  pay:
    args: {booking: {from: booking, where: .status == "reserved"}}
    send: POST /bookings/{{arg.booking}}/pay
  cancel:
    args: {booking: {from: booking}}
    send: POST /bookings/{{arg.booking}}/cancel
  list_bookings:
    send: GET /bookings

faults:
  crash: {kind: crash}
  db_crash: {kind: crash, link: db}
  db_error: {kind: sql_error, link: db, sweep: true}
  db_lost_reply: {kind: lose_reply, link: db, close: true, sweep: true}
  logins_down: {kind: refuse, link: logins}
  charge_unanswered: {kind: lose_reply, link: payments, close: true, times: 1}

compare:
  - {at: ..token, alias: true}
story: {length: 20, overlaps: true}
