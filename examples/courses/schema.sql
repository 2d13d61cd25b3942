CREATE TABLE people (id serial PRIMARY KEY, email text NOT NULL UNIQUE);

CREATE TABLE courses (
  id serial PRIMARY KEY,
  cents integer NOT NULL,
  seats_left integer NOT NULL
);

CREATE TABLE bookings (
  id serial PRIMARY KEY,
  course integer NOT NULL REFERENCES courses,
  person integer NOT NULL REFERENCES people,
  status text NOT NULL DEFAULT 'reserved',
  charge text,
  made_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE outbox (
  id serial PRIMARY KEY,
  recipient text NOT NULL,
  subject text NOT NULL,
  sent boolean NOT NULL DEFAULT false
);
