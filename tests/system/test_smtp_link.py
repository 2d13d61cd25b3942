"""Mail as an effect."""

import pytest
from services.lab import clear, fault, op, then, value

# Old writes quoted-printable and new base64, and each has the headers of another library.
SCRIPT = """
    import smtplib, ssl
    from email.message import EmailMessage
    from email.utils import formatdate, make_msgid
    def send(changes={}, secure=False, patience=60):
        parts = {"To": "Ann <ann@a.test>", "Subject": "Grüße", "Reply-To": "help@b.test", "text": ".Total: 5 €\\n",
                 "html": "<b>5 €</b>", "file": "1,2", "Bcc": "audit@b.test"} | (changes if new else {})
        mail, coding = EmailMessage(), "base64" if new else "quoted-printable"
        mail.set_content(parts.pop("text"), cte=coding)
        cid = token()
        mail.add_alternative(parts.pop("html") + f"cid:{cid}", subtype="html", cte=coding)
        cid = f"<{parts.pop('cid', cid)}>"
        mail.add_attachment(parts.pop("file").encode(), "text", "csv", filename="bill.csv", cid=cid)
        own = {"Date": formatdate(0), "X-Mailer": "new"} if new else {"Message-ID": make_msgid(domain="b.test")}
        for name, text in ({"From": "shop@b.test"} | parts | own).items(): mail[name] = text
        try:
            with smtplib.SMTP(env["MAIL"], local_hostname="b.test", timeout=patience) as server:
                if secure:
                    server._host = "localhost"
                    server.starttls(context=ssl.create_default_context())
                server.login("shop", "secret")
                server.send_message(mail)
            return "sent"
        except OSError:
            return "failed"
"""
OPTIONAL = {"type": "string", "optional": True}
MAIL = {
    "from": "shop@b.test",
    "to": ["ann@a.test", "audit@b.test"],
    "subject": "Grüße",
    "headers": {"reply-to": "help@b.test", "to": "Ann <ann@a.test>"},
    "text": ".Total: 5 €",
    "html": "<b>5 €</b>attachment:0",
    "attachments": [{"filename": "bill.csv", "type": "text/csv", "content": "1,2"}],
}


def plan(lab, link=None, **keys):
    operations = {"send": {"args": dict.fromkeys(["changes", "secure", "patience"], OPTIONAL)}}
    links = {"mail": {"smtp": {}} | (link or {})}
    lab.plan(SCRIPT, operations, service={"env": {"MAIL": "{{link.mail}}"}}, links=links, **keys)


def send(gives, *mails, **args):
    return then(op("send", value(gives), **args), effects={"mail": mails})


def test_a_mail_is_decoded_and_the_librarys_own_headers_are_no_difference(lab):
    plan(lab)
    lab.passes(send("sent", MAIL))


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        ({"Subject": "Grusse"}, ".subject"),
        ({"Reply-To": "other@b.test"}, ".headers"),
        ({"List-Unsubscribe": "<mailto:stop@b.test>"}, ".headers"),
        ({"Content-Language": "de"}, ".headers"),
        ({"cid": "elsewhere"}, ".html"),
        ({"Bcc": "spy@b.test"}, ".to"),
        ({"text": ".Total: 6 €"}, ".text"),
        ({"html": "<i>5 €</i>"}, ".html"),
        ({"file": "1;2"}, ".attachments"),
    ],
)
def test_what_a_reader_would_notice_is_a_difference(lab, changes, place):
    plan(lab)
    assert place in lab.diverges(op("send", changes=changes))["path"]


def test_starttls(lab):
    plan(lab, {"tls": True})
    lab.passes(send("sent", MAIL, secure=True))


@pytest.mark.parametrize(
    ("keys", "delivered"),
    [
        ({"kind": "refuse"}, False),
        ({"kind": "reset", "match": "*@a.test"}, False),
        ({"kind": "lose_reply", "close": True}, True),
        ({"kind": "corrupt"}, True),
        ({"kind": "truncate"}, True),
    ],
)
def test_it_takes_link_faults(lab, keys, delivered):
    plan(lab, faults={"broken": keys | {"link": "mail"}})
    lab.passes(fault("broken"), send("failed", *[MAIL] * delivered), clear(), send("sent", MAIL))
