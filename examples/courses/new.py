"""The rewrite of old.py. It makes fewer and other statements, and takes other locks.

BUG is `all`, `none`, or these names with commas between them:

any_owner      One person can cancel the booking of another.
double_charge  A charge that fails is tried again, under a new key.
whole_euros    The receipt drops the cents.
oversell       Two people can both get the last seat.
half_cancel    A cancellation is committed before its seat is given back.
"""

import os

from plumbing import Json, Refusal, Request, charge, serve


def has_bug(name: str) -> bool:
    return not {name, "all"}.isdisjoint(os.environ.get("BUG", "").split(","))


def open_course(request: Request) -> Json:
    insert = "INSERT INTO courses (seats_left, cents) VALUES (%s, %s) RETURNING id, cents, seats_left"
    return request.db.one(insert, request.body["seats"], request.body["cents"])


def reserve(request: Request) -> Json:
    if not has_bug("oversell"):
        request.db.rows("SELECT pg_advisory_xact_lock(%s)", request.id)
    if request.db.one("SELECT seats_left FROM courses WHERE id = %s", request.id)["seats_left"] == 0:
        raise Refusal(409, "sold out")
    book = """WITH seat AS (UPDATE courses SET seats_left = seats_left - 1 WHERE id = %s RETURNING id)
              INSERT INTO bookings (course, person) SELECT id, %s FROM seat RETURNING id, status"""
    return request.db.one(book, request.id, request.person)


def end_reservation(request: Request, status: str) -> Json:
    is_allowed = "(person = %s OR %s)"
    who = request.person, status == "cancelled" and has_bug("any_owner")
    update = f"UPDATE bookings SET status = %s WHERE id = %s AND {is_allowed} AND status = 'reserved' RETURNING course"
    if changed := request.db.rows(update, status, request.id, *who):
        return changed[0]
    request.db.one(f"SELECT id FROM bookings WHERE id = %s AND {is_allowed}", request.id, *who)
    raise Refusal(409, "no longer reserved")


def pay(request: Request) -> Json:
    booking = end_reservation(request, "paid")
    select = "SELECT cents, email FROM courses, people WHERE courses.id = %s AND people.id = %s"
    bill = request.db.one(select, booking["course"], request.person)
    try:
        charged = charge(bill["cents"], key=f"booking-{request.id}")
    except Refusal as refusal:
        if refusal.status != 502 or not has_bug("double_charge"):
            raise
        charged = charge(bill["cents"], key=f"booking-{request.id}-again")
    euros, cents = divmod(bill["cents"], 100)
    subject = f"You have paid {euros}.{0 if has_bug('whole_euros') else cents:02} €"
    finish = """WITH receipt AS (INSERT INTO outbox (recipient, subject) VALUES (%s, %s))
                UPDATE bookings SET charge = %s WHERE id = %s RETURNING id, status"""
    return request.db.one(finish, bill["email"], subject, charged, request.id)


def cancel(request: Request) -> Json:
    booking = end_reservation(request, "cancelled")
    if has_bug("half_cancel"):
        request.db.link.commit()
    request.db.rows("UPDATE courses SET seats_left = seats_left + 1 WHERE id = %s", booking["course"])
    return {"id": request.id, "status": "cancelled"}


def list_bookings(request: Request) -> Json:
    select = "SELECT coalesce(json_agg(b ORDER BY id), '[]') AS all FROM (SELECT id, status FROM bookings"
    return request.db.one(select + " WHERE person = %s) b", request.person)


serve(
    {
        "POST /courses": open_course,
        "POST /courses/{id}/bookings": reserve,
        "POST /bookings/{id}/pay": pay,
        "POST /bookings/{id}/cancel": cancel,
        "GET /bookings": list_bookings,
    }
)
