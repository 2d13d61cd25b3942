CREATE TABLE users (name text PRIMARY KEY, password_hash bytea NOT NULL);
CREATE TABLE sessions (token text PRIMARY KEY, owner text NOT NULL REFERENCES users);
CREATE TABLE accounts (id integer PRIMARY KEY, owner text NOT NULL REFERENCES users, cents bigint NOT NULL);
INSERT INTO users VALUES ('ada', sha256('lovelace')), ('alan', sha256('turing'));
