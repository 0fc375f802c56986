"""What customers see."""

from cloudir.labelling.cues import phrases

SYMPTOM = phrases(r"""
    errors?, erroring, fail(s|ed|ing|ures?)?, delay(s|ed|ing)?, latenc(y|ies), slow\w*, degrad\w+
    (un)?availab(le|ility), unable, inability, inaccessible, unreachable, unresponsive, outages?
    tim(e|es|ed|ing)[- ]?outs?, disrupt\w+, interrupt\w+, down, downtime, offline, stuck, stale
    missing, lost, loss, gaps?, broken, backlogs?, backed up, [45](\d\d|xx)s?, elevated, rates?
    intermittent\w*, performance, connectivity, instability, unstable, exceptions, difficult\w+
    trouble, (could|can|did|do|does|would|were|was|are|is|may)( ?not|n.t), increased?, higher, high
    discrepanc\w+, duplicates?, blank, rejected, denied, blocked, dropped, hang(s|ing)?
    lag(s|ging)?, late, queued
""")

# A weaker sign that a sentence tells of trouble.
TROUBLE = phrases(r"issues?, problems?, impact\w*, affect\w*, experienc\w+, incorrect\w*")

_SPARED = "(not |un)(affected|impacted)"

AUDIENCE = phrases(rf"""
    customers?, users?, clients, tenants, organi[sz]ations, accounts, developers, partners, you
    \d[\d.,]* ?(%|percent)\w*, error rates?, {_SPARED}
    no (\w+ ){{1,2}}(was|were) lost
    during (this|that|the) (time|period|window|timeframe|incident|outage), impact was
""")

_SUFFER = r"(experienc\w+|saw|seen?|encounter\w*|receiv\w+|unable|notic\w+|affected|impacted)"

SUFFERING = phrases(rf"""
    (customers?|users?|clients) (\S+ ){{0,8}}{_SUFFER}, \d[\d.,]* ?(%|percent)\w* of, error rates?
    {_SPARED}, (services?|\w+s) (was|were) degraded
""")

# A sentence about the customers or their share, whatever it goes on to name.
ABOUT_USERS = phrases(r"""
    ^([^,]{1,40}, )?~3 (customers|users|\d[\d.,]* ?%\s*of)
""")

SPARED = phrases(_SPARED)

RECOVERY = phrases(r"""
    resolved, mitigated, (?<!site )(?<!disaster )recover(s|ed|y|ing)?, restored, fixed, resumed
    subsid\w+, stabili[sz]\w+
    (back|return\w*) to ~1 (normal|baseline|healthy|expected), (?<!not )working as expected
    operating normally, operational, no longer, improv(ed|ing|ements?), caught up, back (up|online)
    (is|are) (now )?(healthy|stable), all systems, (is|are) back, functional, rectified, cleared
    drained, normali[sz]ed
""")

# How the team heard of it and looked into it.
RESPONSE = phrases(r"""
    alerted, paged, engaged, escalated, declared, on-?call, statused
    status(ing)? (page|to|red|yellow|green)
    (our|automated|internal) ~1 (monitor\w+|alert\w+|telemetry)
    (began|started) (an |to )?investigat\w+, (was|were) (first )?(detected|notified)
    time to (detect|mitigat|resol)\w+, (continu\w+ to|are) monitor\w*
    (are|is|re) ~1 working (on|to|with), fix(es)?, mitigations?, root cause, continu\w+ to work
    (have|ve) ~1 identified the (cause|issue|problem|source), mitigating, resolving
    under ~1 investigation
""")

ADVICE = phrases(r"""
    work[- ]?arounds?, we ~1 (recommend|suggest|advise|encourage), (are|is) (advised|encouraged)
    in the meantime, please (try|use|retry), the solution ~6 is to
    (customers|users|you) ~1 (can|should|could) (try|use|retry|switch)
""")
