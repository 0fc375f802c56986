"""How a report says what was done, and what will be."""

from cloudir.labelling.cues import either, phrases

_TEAM = either(r"""
    we, they, engineers?, engineering, teams?, technicians, operators?, responders, staff, sres?
    on-?call, provider, vendor
""")
_FILLER = either(r"""
    have, has, had, are, is, been, then, also, first, later, now, since, \w+ly, began, started
    begun, (were|was) able to, (attempt(ed|ing)|decided|proceeded|worked|had|chose|opted) to
    worked at, in the process of, working on
""")
_WATCH = either(
    "work, continu, are , investigat, believ, experienc, observ, see, saw, notic, aware"
)
# The subject and whatever stands before its verb, as in "we have found the cause and then".
_WE = rf"{_TEAM}(.ve|.re)?( {_FILLER}){{0,3}} "
_WE_OR_AND = rf"{_WE}((?!{_WATCH})\w+ ~8 and (we )?({_FILLER} ){{0,2}})?"
_WE_ARE = r"(we|teams?|engineers)( are|.re| is) (\w+ly |also |now )?"
_ENDING = "(e|ed|ing|y|ied|ying|[bglnpt](ed|ing))?"

# Verbs that undo or restart, and so are a remedy wherever they stand. Single ones are stems.
_UNDO = either(r"""
    revert, revers, restart, reboot, re-?deploy, recycl, re-?rout, rebalanc, re-?enabl
    re-?provision, recreat, reinstat, evacuat, renew
""")
_UNDO_PHRASE = either(r"""
    roll(ed|ing)? ~3 back, rolled-back, fail(ed|ing)? ~1 over(?! \d), failed-over
    scal(e|ed|ing)[- ]~1 (up|out), turn(ed|ing)? ~1 off, back(ed|ing) out, rebuil[td]\w*
    withdr[ea]wn?
    restor(ed|ing) ~5 (from|backups?|snapshots?|previous|prior|known[- ]good|config\w*)
    (took|taken|taking) \S+ ~3 (out of|offline), (brought|bringing) ~4 (online|up), shut(ting)? down
    spun up, (paus|halt|stopp|abort|cancell?)(ed|ing) ~3 (roll-?out|deploy(ment)?|release)s?
""")
# Verbs that are a remedy when the team is their subject.
_ACT = either(r"""
    disabl, block, throttl, rate[- ]limit, paus, stop, halt, abort, cancel, kill, terminat, suspend
    drain, redirect, rout, shift, divert, mov, migrat, switch, promot, isolat, remov, delet, purg
    flush, clear, increas, rais, doubl, expand, scal, upsiz, resiz, provision, add, allocat, reduc
    lower, decreas, limit, replac, repair, correct, patch, rotat, reset, reconfigur, adjust, tun
    modif, upgrad, downgrad, updat, enabl, bypass, replay, reprocess, re-?index, re-?ran
    pin, refresh, optimi[sz], chang, swap, redistribut, unblock, reload, exclud, extend, filter
    shed, freez, froz, clean, repoint, widen, grant, rerun, reattach, withdraw, eliminat
""")
_DELIVER = either(r"""
    deploy, appl, implement, releas, push, ship, roll(ed|ing) out, mad, mak, merg, fix, put, issu
    perform, initiat, start
""")
_LOOK = either(r"""
    realiz, conclud, learn, suspect, trac, experienc, analy, review, evaluat, consider, focus, alert
    engag, pag, investigat, identif, determin, detect, monitor, confirm, observ, notic, receiv, work
    continu, declar, escalat, discover, validat, verif, notif, believ, start, mitigat, resolv
    attribut, reproduc
""")
_END = either(r"""
    mitigat, resolv, restor, fix, recover, remediat, address, stabili[sz], alleviat, reliev
""")
_DONE = f"({_UNDO}|{_ACT})(ed|ied|[bglnpt]ed)"
_DELIVERED = "(deployed|applied|implemented|released|rolled out|made|pushed)"
_ENDED = f"({_END}|correct|end|subsid)(e|ed|es)? ([^.;]{{1,100}}? )?"
_DOING = r"(?!monitoring|investigating|engineering|during|morning|evening)[\w-]+ing\b"
_DID = r"(\w+ed|had|have|has|took|made|began|put|set|ran|shut)\b"
_REMEDY = either(r"""
    roll ?back, revert, restart, reboot, fail-?over, change, update, patch, combination
    (re)?deploy\w*, increase, removal, reset, upgrade
""")
_AGAIN = r"(re-?o?c?curr?\w*|similar|future|again|repeat|likelihood|(this|these) (type|kind)s?)"
_WORKED = r"\b(again|recover\w+|restored|resolved|normal\w*)\b"
_IMPROVING = either(r"""
    working, improving, investing, reviewing, evaluating, enhancing, planning, exploring, auditing
    strengthening, developing, prioriti[sz]ing, taking, building
""")
_SAFEGUARD = either(r"""
    monitor\w*, alert\w*, observability, detection, tests?, testing, (run|play)books?, safeguards
    validation, documentation, process(es)?, procedures
""")

UNDOING = phrases(rf"""
    {_WE_OR_AND}({_UNDO}{_ENDING}|{_UNDO_PHRASE})
    (was|were|been|being|got) ~1 ({_UNDO}ed|rolled[- ]back|failed[- ]over|scaled[- ](up|out))
    (is|was|were|been|being|got) ~1 (turned off|backed out)
    (after|once|upon|by) (\w+ly )?({_UNDO}ing|rolling back|failing over|scaling (up|out))
    ^(\w+ly )?({_UNDO}(ed|ing)|roll(ed|ing) back)(?= (?!completed)\w+ \w), roll-?backs?
    (a|the) (revert|reversion), (started|began) to revert
    (initiated|performed|completed|executed|forced|started) ~3 (fail-?over|restart|reboot|renewal)s?
""")

# Done, whatever purpose the sentence gives for it.
WE_UNDID = phrases(rf"{_TEAM} ({_UNDO}ed|rolled back)")

ACTION = phrases(rf"""
    {_WE_OR_AND}{_ACT}{_ENDING}, (\w+ )?(has|have) ~1 been (\w+ly )?{_DONE}
    ^(after|upon) {_ACT}{_ENDING}(?= (the|our|an?|all) .*{_WORKED})
""")

PASSIVE_ACTION = phrases(rf"(was|were) (\w+ly |then )?({_DONE}|restored|taken (out|offline))")

# These say something only if the sentence goes on to say what the fix was.
DELIVERY = phrases(rf"""
    {_WE_OR_AND}{_DELIVER}{_ENDING}
    (fix|hot-?fix|patch|change|mitigation|update)(es|s)? ~8 (was|were|been) ~1 {_DELIVERED}
""")

# Anything but looking.
DEED = phrases(rf"""
    {_WE}(?!{_LOOK})\w+ed, {_TEAM} (were|was) able to (?!{_LOOK})\w+, manually, hot-?fix
    ({_UNDO}|disabl|replac|redirect|remov|paus|drain|patch|reconfigur|repair)(ing|ed)
""")

ENDED = phrases(f"{_END}ed")

# The remedy follows.
ENDED_BY = phrases(rf"""
    {_ENDED}(by|through|via|after|upon)(?= (\w+ly |first |both )?{_DOING})
    {_ENDED}(by|through|via|after|following|with|using)(?= (an?|the) ~3 {_REMEDY}\b)
    {_ENDED}(once|when|after|as)(?= ~2 {_TEAM} ~1 (\w+ed|took|made))
    {_ENDED}(once|when|after|as)(?= ~7 (was|were) (\w+ly )?({_DONE}|{_DELIVERED}|evicted))
    {_END}ed (the \w+ )?(by|through|via)(?= (?!our|the|an? )\w+ ~1 {_DOING})
    (to|as an?) ~1 ({_END}e?|mitigation)( [^.;]{{1,60}}?)?(?=,? ~2 {_TEAM} ~1 {_DID})
    (mitigation|fix|remediation|resolution|solution)s? ~1 (was to|involved|included|required)
""")

# The remedy went before.
TO_END = phrases(rf"""
    to (\w+ly |help )?{_END}e?, (which|that|this|and) (\w+ly )?(mitigated|resolved|restored|fixed)
    mitigating, resolving, restoring, (mitigated|resolved|fixed) the (issue|incident|problem|impact)
    (led to|resulted in) ~2 (resolution|recovery|recovering|working)
""")

FUTURE = phrases(rf"""
    in (the )?future, (going|moving) forward, (long|longer)[- ]term, follow[- ]?ups?, repair items?
    estimated completion, next steps
    (prevent|avoid|reduce|minimi[sz]e|guard against|ensure)\w* ([^.;]{{1,70}}? )?{_AGAIN}
    (reduce|improve) (our |the )?time to, since (the|this) incident
    as a result of this incident,? we
""")

PLANS = phrases(rf"""
    (we|teams?|engineers) ~1 (will|plan|intend), we.ll, will be, {_WE_ARE}{_IMPROVING}
    (improv|add|enhanc|updat|implement|expand|introduc)\w+ ~4 {_SAFEGUARD}
""")

DONE_SINCE = phrases("(we|teams?)( have|.ve| has), additionally, in addition, also, finally")

ONGOING = phrases(rf"{_WE_ARE}\w+ing")

# What ends no incident: care for side effects, promises, and recovery with nothing done.
BESIDE_THE_POINT = phrases(r"""
    (spurious|false) ~1 alerts, (add|increas|enabl)\w+ ~1 logging
    (updat|chang|mov|rais|upgrad|downgrad|increas|clear)\w+ ~2 (status|severity|priority|title)
    (status|severity|priority) (was|has been) \w+ed, ^(verified|confirmed|validated) that
    raised (the|this|an?) (issue|incident|ticket|case), no ~1 actions? (was|were)
    (will|expect to|preparing|prioriti[sz]ing) ~2 (fix|roll\w*|revert|deploy\w*|fail over)
    (self|auto)[- ]?(heal|recover|resolv|mitigat)\w*, on (its|their) own, without ~1 intervention
""")

# What can be said of any fix.
ANY_FIX = phrases(r"""
    (deploy|appl|implement|releas|push|ship|roll|mak|made|put|identif|restor|verif|tak|took|start)\w*
    mitigating, resolving, fixing, steps?, measures?, actions?, place, production, permanent
    effect\w*, hot-?fix\w*, hot, access, levels?, process, best, better, help, follow\w*, needed
    necessary
""")

# What comes after this is the problem again, and not the remedy.
PROBLEM_AGAIN = phrases(rf"""
    (to|that|which) ~1 {_END}\w* (the|this|these) ~1 (issue|problem|incident)s?
    (fix|mitigation|fixes|mitigations) for, and (we )?(are|will|continue)
""")
