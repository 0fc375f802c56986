"""How engineers word a cause, a fix and a symptom when they write for each other."""

import re

from cloudir.labelling.words import either, phrases

# The sentence says that it gives the cause.
NAMES_CAUSE = phrases(r"""
    (root|underlying|real|actual|direct|primary|likely) (cause|issue|problem)s? ~6 (was|is)
    (is|was|were|be|being) ~2 the (root )?(cause|culprit|reason|trigger), (caused|triggered) by an?
    the (cause|culprit|reason|trigger) ~6 (was|is), ^reason (for this )?(was|is), turn(ed|s) out
    (was|were|is|are) ~1 (caused|triggered) by, (this|it|issue|outage|incident) (was|is) ~1 due to
    (result(ed|s)|stem(med|s)|c[ao]me) from, (problem|issue) (was|is) that, this (is|was) because
    ^(problem|cause|reason|explanation):, attributed to, at fault, to blame, traced ~3 to
""")
# What stands before one of these explains what stands after it. Each has the verb that says so
# of "An issue", unless a whole sentence follows.
EFFECTS = {
    "caused": r"caus(ed|es|ing)(?! by| of), (would|to|could|can|will) cause",
    "resulted in": r"result(ed|s|ing) in",
    "triggered": r"(?<=,\s)triggering, (?<=which\s)triggered",
    "broke": r"(?<=,\s)breaking, (?<=which\s)broke",
    "led to": r"(led|leads?|leading) to",
    "prevented": r"prevent(ed|ing)",
    "left": r"(?<=,\s)(leaving|rendering), (?<=which\s)left, (?<=this\s)left",
    "made": r"(?<=,\s)making, (?<=which\s)made, (?<=this\s)made",
    "": r"""
        (meant|meaning|means)( that)?, as a (result|consequence)(?! of), consequently, therefore
        (?<=[,;]\s)so(?! far| as| we| that)
    """,
}
_EFFECT_FOLLOWS = "\n".join(table.strip() for table in EFFECTS.values())
EFFECT_FOLLOWS = phrases(_EFFECT_FOLLOWS)
# What stands after one of these explains what stands before it.
_REASON_FOLLOWS = r"""
    due (to|an?|the), because, owing to, (caused|triggered) by, as a (result|consequence) of
"""
REASON_FOLLOWS = phrases(_REASON_FOLLOWS)
# These may lead to a reason too, or to the response.
CIRCUMSTANCE = phrases(r"""
    after, following, since, until, as part of
    during(?! th(is|at)| the (incident|outage|morning|afternoon|evening|night|day)| \w+ hours)
    (?<=,\s)as, whil(e|st)(?! \w+ing), when(?! \w+ing| they| users| customers), related to
    from a lack of, as (?=it |the |they |we )\w+
""")
OPENS_WITH_REASON = re.compile(
    rf"(?:{either(_REASON_FOLLOWS)}|after|following|during|when|once|while|as|since|upon)\b.*?, ",
    re.IGNORECASE,
)
# The sentence before this one is its reason.
BLAMES_PREVIOUS = re.compile(
    rf"(?:this|that|these|which|it)\b(?: [\w-]+){{0,5}} (?:{either(_EFFECT_FOLLOWS)}|triggered)"
    r"|as a (?:result|consequence)|because of th(?:is|at)",
    re.IGNORECASE,
)
REFERS_BACK = re.compile(
    r"(?:(?:However|But|Unfortunately),? )?(?:(?:one|some|both|all) of )?(?:this|these|that|it)\b"
    r"|\w+(?: had| have)? \w+ed (?:it|this|them)\b",
    re.IGNORECASE,
)

# Something that was wrong, as against something that went wrong for users.
FAULT = phrases(r"""
    bugs?(?! report| bounty), buggy, faulty, defects?, regressions?, typos?, mis(?!s|c[e.])[a-z]{4,}
    accidental(ly)?, inadvertent(ly)?, unintend\w+, unintentional(ly)?, erroneous(ly)?, wrongly
    incorrect(ly)?, improper(ly)?, overlook\w+, forg[eo]t\w*, lack(ed|s|ing)?, insufficient, missed
    expir(e|es|ed|y), exhaust\w+, (ran|run|runs|running) out, fill(ed|s|ing) up, bad(?! gate| req)
    leak(s|ed|ing)?, race condition, deadlock\w*, (in)?compatib\w+, conflict\w*, corrupt\w+, stale
    outdated, deprecated, overload\w*, starv\w+, saturat\w+, hard-?coded, edge[- ]case, recalled
    too (small|low|high|many|much|large|big|old|short|few), (was|were|being|is) full, not enough
    (hit|hitting|reach(ed|ing)|exceed\w*) ~4 (limit|quota)s?, limit ~4 (reached|exceeded|hit)
    (not|never|n.t) (been )?(set|configured|enabled|renewed|applied|check\w*|validat\w+|handl\w+)
    (did ?n.t|did not|does ?n.t|does not) have, dropped support, malicious, attackers?, ddos
    missing ~2 (setting|annotation|config\w*|permission|index|flag|variable|step|dependency|field)s?
    destroy\w*, overflow\w*, overcommit\w*, out of memory, vulnerab\w+, flaws?, stolen, infinite
    (the|a) wrong, failed to (verify|validate|consider|notice|predict|account|check)
""")
# What teams do to their systems, and so what most faults begin with.
CHANGE = phrases(r"""
    upgrad\w+, updat(e|ed|ing), migrat\w+, chang(e|es|ed|ing), deploy(ed)?, releases?d?, roll-?out
    delet\w+, remov\w+, renam\w+, rotat\w+, introduc\w+, merg(ed|ing), applied, edit(ed)?, modif\w+
    config\w*, settings?, versions?, scripts?, pull request, PR, commit, switch(ed)?, (dis|en)abled
    reduc(ed|tion), bump\w*, cordon\w*, (stress|load)[- ]test\w*, refactor\w*, patch\w*, maintenance
""")
# A part or a resource that points to a cause, if the cause names it too.
MECHANISM = phrases(r"""
    cert(ificate)?s?, tokens?, passwords?, credentials?, secrets?, permissions?, keys?, quotas?
    disks?, memory, cpu, capacity, dns, cach\w+, locks?, index\w*, webhooks?, kernel, firewall
    retr(y|ies), cron\w*, database, db, schema, replica\w*, pool, proxy, driver, library, packages?
    limits?, oom\w*, (en|de)cod\w+
""")
# About the response, the guesses made on the way, or what is still unknown.
RESPONSE = phrases(r"""
    debug(ged|ging), (hard|difficult)\w* to, trouble ?shoot\w*, red herrings?, ruled out
    (detect|respon[sd]|recover|diagnos|resol)\w* ~3 (delayed|slowed), theori[sz]ed, thought
    delay\w* ~2 (detect|resol|recover)\w*, unnoticed, prolonged, (still|remains?) un(known|clear)
    incident (was |is )?(declared|commander|channel|response|report), post-?mortem, war ?room
    (continu|start|beg[ai]n|try|still)\w* ~1 (investigat|look|identif)\w*, unrelated to, unclear
    investigations? ~8 (start|beg)\w*, acknowledg\w+, escalat\w+, comms, communicat(ed|ions)
    apolog\w+, sorry, slack thread, time to (detect|re)\w+, (no|not|n.t) ~2 (monitor|alert)\w*
    nobody was, all times, contacted, verification of, assigned to [A-Z]\w+\.?$, logistic\w+
    (raised|opened|filed|created) ~6 (ticket|case), (was|were|is) ~2 (caught|spotted|noticed)
    (was|were) ~1 aware, asks, (updat|inform)\w* ~2 (community|users|customers), worth mentioning
    review(ed)?, notify, questioning, (not|n.t) ~3 (fix|fixed|help|resolve the), detection
    reassigned, (found|see) (here|below)
""")
UNKNOWN = phrases(r"(is|was|still|remains?) un(known|clear), not ~2 (known|found|identified)")
FINDING = phrases(r"""
    suspect\w*, suspicion, assum\w+, theor\w+, hypothes\w+, believ\w+, think, conclud\w+, likely
    identif\w+, determin\w+, discover\w*, (?<!not\s)found, finds?, reali[sz]\w+, reveal\w*
    (root )?cause, culprit, explain\w*, suggest\w*, (more )?specifically, investigat\w+, appears to
""")
PLAN = phrases(r"""
    will, we.ll, should, plans? to, going to, in (the )?(near )?future, long(er)?[- ]term, next time
    would(.ve| have), needs? to, consider, going forward, had we, could have, please
""")
# A team's own step, unless it is that of noticing something.
OWN_ACTION = re.compile(
    r"(?i)(?:we|i|(?:one of )?(?:[\w-]+ ){0,3}(?:team|engineers?|on-?call))\b"
    r"(?!(?: \w+){0,2} (?:notic|observ|receiv|saw|see|got|inform|notifi|alert|experienc|report))"
)

# A timeline's "Paged the team". "Degraded performance" is no step.
STEP = re.compile(r"(?!Notic|Receiv|Observ|Detect|Degrad|Elevat|Increas|Delay|Fail)[A-Z][a-z]+ed ")
# What stands before the news in "At noon, Sam noticed that pages were slow".
WITNESS = re.compile(
    r"(?i).{0,80}?\b(?:notic|observ|report|inform|notifi|told|saw|detect|confirm|ticket|alert)\w*"
    r"\b.{0,50}? (?:that|saying|about) "
)

# The sentence says that it gives the fix.
NAMES_FIX = phrases(r"""
    (re?solved|fixed|mitigated|addressed|remediated|restored|recovered|accomplished) ~4 (by|via)
    (fix|solution|workaround|mitigation|repair|resolution) (was|is) (to|simple|introduced)
    (?<!able\s)(?<!ility\s)(?<!failed\s)to (fix|resolve|mitigate|restore|recover|solve)
    restor(ed|ing) (the )?(service|access)\w*
    (re?solv|solv|fix|mitigat)(ed|es|ing) (the|this|it)
""")
REMEDY = phrases(r"""
    revert\w*, roll(ed|ing|s)?[- ]?(\w+ )?(back|over), (?<!ly\s)(?<!pods\s)restart(ed|ing)
    reboot(ed|ing), bounced, interim, temporary (measure|solution), downgrad\w+
    increas(ed|ing) (the|our|its), rais(ed|ing) the, scal(ed|ing) (up|out|down)
    replac(ed|ing), renew(ed|ing), regenerat\w+, re-?creat(ed|ing), rebuilt, restor(ed|ing)
    recycl\w+, drain(ed|ing), fail(ed|ing)? ?over, hot-?fix\w*, patched, pinn(ed|ing), bann(ed|ing)
    revok\w+, clear(ed|ing), clean(ed|ing), flush(ed|ing), purg(ed|ing)
    re-?(enabl|deploy|engag)\w+, resiz\w+
    turn(ed|ing) ~3 off, manually, doubled, enlarged, uncordon\w+, workaround, fix(ed)?, re-?r[au]n
""")
RECOVERY = phrases(r"""
    (back|return\w*) to (\w+ )?normal, recover(ed|s|y|ing), (is|was|were|are|been) (fully )?restored
    (?<!not\sbe\s)resolved, resum(ed|es), back (up|online), service restored, (went|goes) away
    (work\w*|fine|healthy|up|available|running) again, healed, mitigated, repaired
    no longer (see|seeing|experiencing)
""")

# What users or monitoring could see.
FAILURE = phrases(r"""
    fail\w*, errors?, erroring, exceptions?, outages?, (?<!shut\s)down(time)?
    offline, un(available|reachable|explained), terminat(ed|ing), evicted, killed, not ?ready
    elevated, exit code, high (load|rate|count|usage), bad gateway, errored
    un(able|usable|responsive|healthy|stable), ina(ccessible|bility), (dis|inter)rupt\w+, degrad\w+
    slow\w*, latenc\w+, delay\w*, late, lag\w*, time[ds]?[- ]?outs?, timing out, stuck
    hung, hang\w*, empty, blank, dying
    stall\w*, froze\w*, freez\w+, crash\w*, [45]([02]\d|xx)s?, reject\w*, refus\w+, denied, blocked
    can ?not, can.t, could( not|n.t), (would|will) not, won.t, no longer, broken?, break, lost, lose
    (not|n.t) (\w+ly )?(\w+ing|able|available|accessible), stop(s|ped)? \w+ing, drop(s|ped|ping)?
    (saw|received|got|returned|showed) no, nothing, missing, duplicate\w*, twice, queued
    (experienc|ha[dv]|see|saw|report)\w* ~2 (issue|problem|trouble|difficult)\w*, issues? with
    alerts?, alerted, alarms?, warnings?, spik\w+, pending, compromised, backlog\w*, loss, restarts
""")
# How a system can behave, as against how it did.
HYPOTHESIS = phrases(
    r"would(?! not| fail| time), can(?! ?not|.t| no), if, intended to, supposed to, ^to"
)
NEGATION = phrases(r"\w+n.t, not, no, never, (affect|impact)(ed|ing)")
OBSERVATION = phrases(r"""
    report\w*, alert\w*, alarms?, notic\w+, observ\w+, users?, customers?, clients?, complain\w+
""")
