"""A school sells seats in its courses. This version locks a row, looks at it, and then changes it."""

from plumbing import Json, Refusal, Request, charge, serve


def open_course(request: Request) -> Json:
    insert = "INSERT INTO courses (cents, seats_left) VALUES (%s, %s) RETURNING *"
    return request.db.one(insert, request.body["cents"], request.body["seats"])


def reserve(request: Request) -> Json:
    course = request.db.one("SELECT * FROM courses WHERE id = %s FOR UPDATE", request.id)
    if course["seats_left"] == 0:
        raise Refusal(409, "sold out")
    request.db.rows("UPDATE courses SET seats_left = %s WHERE id = %s", course["seats_left"] - 1, request.id)
    insert = "INSERT INTO bookings (course, person) VALUES (%s, %s) RETURNING id, status"
    return request.db.one(insert, request.id, request.person)


def lock_reservation(request: Request) -> Json:
    select = "SELECT * FROM bookings WHERE id = %s AND person = %s FOR UPDATE"
    booking = request.db.one(select, request.id, request.person)
    if booking["status"] != "reserved":
        raise Refusal(409, "no longer reserved")
    return booking


def pay(request: Request) -> Json:
    booking = lock_reservation(request)
    course = request.db.one("SELECT * FROM courses WHERE id = %s", booking["course"])
    person = request.db.one("SELECT * FROM people WHERE id = %s", request.person)
    charged = charge(course["cents"], key=f"booking-{request.id}")
    request.db.rows("UPDATE bookings SET status = 'paid', charge = %s WHERE id = %s", charged, request.id)
    subject = f"You have paid {course['cents'] / 100:.2f} €"
    request.db.rows("INSERT INTO outbox (recipient, subject) VALUES (%s, %s)", person["email"], subject)
    return {"id": request.id, "status": "paid"}


def cancel(request: Request) -> Json:
    booking = lock_reservation(request)
    request.db.rows("UPDATE bookings SET status = 'cancelled' WHERE id = %s", request.id)
    request.db.rows("UPDATE courses SET seats_left = seats_left + 1 WHERE id = %s", booking["course"])
    return {"id": request.id, "status": "cancelled"}


def list_bookings(request: Request) -> Json:
    return {"all": request.db.rows("SELECT id, status FROM bookings WHERE person = %s ORDER BY id", request.person)}


serve(
    {
        "POST /courses": open_course,
        "POST /courses/{id}/bookings": reserve,
        "POST /bookings/{id}/pay": pay,
        "POST /bookings/{id}/cancel": cancel,
        "GET /bookings": list_bookings,
    }
)
