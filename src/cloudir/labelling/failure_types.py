"""Sort a cause into one of the paper's kinds of failure."""

import re
from collections import Counter

from cloudir.labelling.words import either, phrases
from cloudir.records import FailureType

_CHANGE = either(r"""
    changes?, updates?, deploy(ment)?s?, releases?, roll-?outs?, upgrades?, migrations?, push, patch
    versions?, commit
""")
_WRONG = either("incorrect, invalid, bad, wrong, faulty, erroneous, incomplete, outdated, improper")
_SETTING = either(r"config\w*, settings?, rules?, polic(y|ies), permissions?, parameters?")
_SOFTWARE = either(r"""
    code, software, schema, library, firmware, platform, backend, database, data, os, kernel
    version, security
""")
_DEMAND = either(r"""
    traffic, load, demand, usage, requests?, volumes?, activity, queries, connections
    utili[sz]ation, workloads?, writes
""")
_MUCH = either(r"""
    high, higher([- ]than[- ]\w+)?, heavy, excessive, increased, unexpected, abusive, unusual
    abnormal, elevated, peak, malicious, anomalous
""")
_NO_SYMPTOM = r"(?! (\S+ |of (\S+ ){1,2})?(err|fail|lat|time|loss|5|exception|number))"
_RESOURCE = either("cpu, memory, disk, heap, resource, connection, thread, port, i/?o")
_BROKEN = either(r"""
    failed, faulty, bad, unhealthy, failing, defective, severed, problematic, misbehaving, crashed
""")
# As in "requests failed with server errors".
_NO_VERB = "(?! (with|to|for|on|in) )"
_MACHINE = either(
    "(file)?server, node, host, disk, switch, router, link, device, database, primary"
)
_BIG_VENDOR = either("aws, amazon, cloudflare, fastly, akamai")
_SUPPLY = either(r"""
    cloud, peering, dns, cdn, network, transit, hosting, compute, storage, (e-?)?mail, sms
    telephony, payment, identity, infrastructure, internet
""")

# Faults that no symptom shows, by the paper's failure types.
_FAULTS: dict[FailureType, re.Pattern[str]] = {
    "configuration": phrases(rf"""
        mis-?config\w+
        config(uration)?s? ({_CHANGE}|error|issue|problem|drift|file|setting|value)s?
        {_CHANGE} (in|to|of) ~4 {_SETTING}, {_WRONG} ~2 ({_SETTING}|values?|records?|routes?)
        missing {_SETTING}, (incorrectly|improperly|wrongly) (configured|set|applied)
        feature[- ]flag\w*, typo, (human|operator|manual) error
        ({_SETTING}|routing|dns|firewall|acl|network|infrastructure|quota) (change|update)s?
        expir(ed|y|ation), (key|secret|credential|certificate|password|token)s? rotation, rotated
    """),
    "software_bug": phrases(rf"""
        bugs?(?! (ticket|report|tracker)), defects?, (?<!performance )regressions?
        race[- ]condition, dead-?lock\w*, (memory|connection|resource) leaks?, null pointer
        infinite loop, crash[- ]?loop\w*, edge case, logic error, unhandled, overflow\w*
        {_SOFTWARE} {_CHANGE}, incompatib\w+, (dropped|missing) index\w*, corrupt\w*, malformed
        latent, mismatch, (inefficient|expensive|slow|long[- ]running|unoptimi[sz]ed) ~1 quer(y|ies)
    """),
    "resource_exhaustion": phrases(rf"""
        exhaust\w+, saturat\w+, overload\w*, overwhelm\w+, contention, starv\w+, congest\w+
        under-?(provision|scal|siz)\w+, (ran|run|running) (out of|low on), out[- ]of[- ]memory
        oom\w*, full disks?, noisy neighbou?r, hot ?spot\w*, bottlenecks?, heavily loaded
        (insufficient|limited|reduced|inadequate|lack of|not enough) ~2 (capacity|resources|memory)
        capacity (issue|constraint|limit|shortage|problem|shortfall)s?
        {_RESOURCE}s? (usage|utili[sz]ation|pressure|load|consumption|pool|limit|constraint|spike)s?
        (spike|surge|increase|burst|influx|flood|growth)s? (in|of) ~2 {_DEMAND}{_NO_SYMPTOM}
        (spike|surge|burst|influx|flood)s? (in|of){_NO_SYMPTOM}, {_MUCH} ~1 {_DEMAND}{_NO_SYMPTOM}
        ({_DEMAND}|connection) (spike|surge|increase|pattern)s?
        (exceed|reach|hit)\w* ~4 (limits?|quotas?|capacity|maximum), d?dos, denial[- ]of[- ]service
        attacks?, abuse, replication (lag|delay)
    """),
    "infrastructure": phrases(rf"""
        power (outage|loss|failure|event|issue|disruption|interruption|surge|sag)s?
        power (suppl(y|ies)|feeds?|distribution), (loss of|lost|utility|without) power, voltage
        generators?, breakers?, cooling, chillers?, thermal, temperatures?, overheat\w*
        fib(er|re)s?, cables?, hardware, fire, lightning, weather, water leak, bgp, peering
        line ?cards?, optical
        {_BROKEN}{_NO_VERB} ~2 ({_MACHINE}|replica|cluster|partition|shard|instance|balancer)(e?s)?
        {_MACHINE} (failure|crash|failover|reboot)s?, (?<!site )maintenance
        network (partition|device|link)s?, routing (issue|problem|loop|error)s?
    """),
    "dependency": phrases(rf"""
        ({_BIG_VENDOR}|s3|ec2) ~2 (outage|incident)s?, (azure|gcp|github) outage
        (outage|incident|issue|problem|disruption)s? (at|in|with|on) {_BIG_VENDOR}
        {_SUPPLY} (service )?providers?, isps?
    """),
    "cascading_failure": phrases(r"""
        cascad\w+, thundering herd, retry (storm|amplification|loop)s?, feedback loop
        chain reaction
    """),
}

# A change of no stated kind.
_ANY_CHANGE = phrases(rf"""
    (recent|routine|planned|scheduled)(ly)? ~2 {_CHANGE}
    (bad|faulty|problematic|breaking|erroneous|offending|broken) ~2 {_CHANGE}
    an? ~2 (change|deploy|deployment|release|roll-?out|upgrade|migration), an update (to|of)
    (new|latest|updated) ~1 (version|release|change|code)
""")

_OUTSIDER = phrases(r"""
    upstream, (third|3rd)[- ]party, providers?, vendors?, suppliers?, dependenc(y|ies), external
""")

# What decides when the cause names no known fault. The first that matches wins.
_HINTS: list[tuple[FailureType, re.Pattern[str]]] = [
    ("configuration", phrases(r"config\w*, settings?, rules?, permissions?, flags?")),
    ("configuration", phrases(r"certificates?, credentials?, passwords?")),
    ("software_bug", _ANY_CHANGE),
    ("software_bug", phrases(r"code, logic, deploy\w*, roll-?outs?, releases?, crash\w*")),
    ("resource_exhaustion", phrases(r"capacity, load, traffic, memory, cpu, quotas?, limits?")),
    ("infrastructure", phrases(r"network\w*, power, disks?, (file)?servers?, hosts?, datacenter")),
]


def failure_type(cause: str) -> FailureType:
    """The kind whose faults the cause names most. Early ones weigh more, as effects come later."""
    named = sorted(
        (match.end(), kind) for kind, cue in _FAULTS.items() for match in cue.finditer(cause)
    )
    outsider = _OUTSIDER.search(cause)
    if outsider and (not named or outsider.start() < named[0][0]):
        return "dependency"
    votes: Counter[FailureType] = Counter()
    for place, (_, kind) in enumerate(named):
        votes[kind] += 3 if place == 0 else 2
    hinted = [kind for kind, cue in _HINTS if cue.search(cause)]
    return votes.most_common()[0][0] if votes else hinted[0] if hinted else "other"
