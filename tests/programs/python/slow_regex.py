# SPDX-License-Identifier: BSD-2-Clause
"""slow_regex.py MS: handles sign-ups, most of whose time goes to a pattern that backtracks."""
import json
import re
import sys
import time

EMAIL = re.compile(r'^([a-z0-9]+\.?)+@example\.com$')


def validate_email(address):
    return EMAIL.match(address)


def sign_up(request):
    user = json.loads(request)
    return json.dumps({'name': user['name'].title(), 'ok': bool(validate_email(user['email']))})


while time.process_time() < int(sys.argv[1]) / 1000:
    sign_up('{"name": "ada lovelace", "email": "adalovelace1815@example.org"}')
