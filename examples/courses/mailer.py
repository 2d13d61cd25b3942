"""The worker of both versions: it sends what the outbox holds."""

import os
import smtplib
import time
from contextlib import closing, suppress
from email.message import EmailMessage

import psycopg2


def send(recipient: str, subject: str) -> None:
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = os.environ["MAIL_FROM"], recipient, subject
    mail.set_content("Thank you. See you in class.")
    with smtplib.SMTP(os.environ["SMTP_SERVER"], local_hostname="school.test") as server:
        server.send_message(mail)


def work() -> None:
    with closing(psycopg2.connect(os.environ["DATABASE_URL"])) as link, link.cursor() as cursor:
        link.autocommit = True
        while True:
            cursor.execute("SELECT id, recipient, subject FROM outbox WHERE NOT sent ORDER BY id")
            for number, recipient, subject in cursor.fetchall():
                send(recipient, subject)
                cursor.execute("UPDATE outbox SET sent = true WHERE id = %s", (number,))
            time.sleep(0.02)


while True:
    with suppress(psycopg2.Error, OSError):
        work()
    time.sleep(0.02)
