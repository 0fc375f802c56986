"""How a report says what was done, and what will be."""

from cloudir.labelling.cues import either, phrases

_TEAM = r"(we|they|engineers?|engineering|teams?|technicians|operators?|responders|staff|sres?|on-?call|provider|vendor)"
_FILLER = either(r"""
    have, has, had, are, is, been, then, also, first, later, now, since, \w+ly, began, started, begun
    (were|was) able to, attempt(ed|ing) to, (decided|proceeded|worked( at)?|had|chose|opted) to, (in the process of|working on)
""")
_LEAD = rf"{_TEAM}(.ve|.re)?( {_FILLER}){{0,3}}"
_AND = rf"((?!work|continu|are |investigat|believ|experienc|observ|see|saw|notic|aware)\w+ (\S+ ){{0,8}}and (we )?({_FILLER} ){{0,2}})?"
_ENDING = r"(e|ed|ing|y|ied|ying|[bglnpt](ed|ing))?"

# Stems of verbs that undo or restart, and that so are a remedy wherever they stand.
_UNDO = either(r"""
    revert, revers, restart, reboot, redeploy, re-deploy, recycl, re-?rout, rebalanc, re-?enabl
    re-?provision, recreat, reinstat, evacuat, renew
""")
_UNDO_PHRASE = either(r"""
    roll(ed|ing)? (\S+ ){0,3}?back, rolled-back, fail(ed|ing)? (\w+ )?over(?! \d), failed-over
    scal(e|ed|ing)[- ](\w+ )?(up|out), turn(ed|ing)? (\w+ )?off, back(ed|ing) out, rebuil[td]\w*
    withdr[ea]wn?, restor(ed|ing) (\S+ ){0,5}(from|backups?|snapshots?|previous|prior|known[- ]good|config\w*|settings?)
    (took|taken|taking) (\S+ ){1,4}(out of|offline), (brought|bringing) (\S+ ){0,4}(online|up), shut(ting)? down, spun up
""")
# Stems of verbs that are a remedy when the team is their subject.
_ACT = either(r"""
    disabl, block, throttl, rate[- ]limit, paus, stop, halt, abort, cancel, kill, terminat, suspend, drain
    redirect, rout, shift, divert, mov, migrat, switch, promot, isolat, remov, delet, purg, flush, clear
    increas, rais, doubl, expand, scal, upsiz, resiz, provision, add, allocat, reduc, lower, decreas, limit
    replac, repair, correct, patch, rotat, reset, reconfigur, adjust, tun, modif, upgrad, downgrad, updat
    enabl, bypass, replay, reprocess, re-?index, backfill, re-?ran, pin, refresh, optimi[sz], chang, swap
    redistribut, unblock, reload, exclud, extend, filter, shed, freez, froz, clean, repoint, widen, grant, rerun, re-?creat, reattach, withdraw
""")
_DONE = rf"({_UNDO}|{_ACT})(ed|ied|[bglnpt]ed)"
_ENDED = r"(mitigat|resolv|restor|fix|recover|remediat|address|correct|stabili[sz]|alleviat|end|reliev|subsid)(e|ed|es)?"

UNDOING = phrases(rf"""
    {_LEAD} {_AND}({_UNDO}{_ENDING}|{_UNDO_PHRASE})
    (was|were|been|being|got) (\w+ )?({_UNDO}ed|rolled[- ]back|failed[- ]over|scaled[- ](up|out)|turned off|backed out)
    (after|once|upon|by) (\w+ly )?({_UNDO}ing|rolling back|failing over|scaling (up|out))
    ^({_UNDO}(ed|ing)|roll(ed|ing) back)(?= (?!completed)\w+ \w), roll-?backs?, (a|the) (revert|reversion), (started|began) to revert
    (initiated|performed|completed|executed|forced|started) (an? |the )?(\w+ ){{0,2}}(fail-?over|restart|reboot|roll back)s?
""")

ACTION = phrases(rf"""
    {_LEAD} {_AND}{_ACT}{_ENDING}
    (has|have) (\w+ )?been (\w+ly )?{_DONE}
""")

DEED = phrases(rf"""
    {_LEAD} (?!(realiz|conclud|learn|found|suspect|trac|experienc|analy|review|evaluat|consider|focus|alert|engag|pag|investigat|identif|determin|detect|monitor|confirm|observ|notic|receiv|work|continu|declar|escalat|discover|validat|verif|notif|believ|start|mitigat|resolv))\w+ed
    {_TEAM} (were|was) able to (?!identif|determin|confirm|attribut|trac|reproduc)\w+
    ({_UNDO}|disabl|replac|redirect|remov|paus|drain|patch|reconfigur|repair)(ing|ed), manually, hot-?fix
""")

PASSIVE_ACTION = phrases(rf"(was|were) (\w+ly |then )?({_DONE}|restored|taken (out|offline))")

# These say something only if the sentence goes on to say what the fix was.
DELIVERY = phrases(rf"""
    {_LEAD} {_AND}(deploy|appl|implement|releas|push|ship|roll(ed|ing) out|mad|mak|merg|fix|put|issu|perform|initiat|start){_ENDING}
    (fix|hot-?fix|patch|change|mitigation|update)(es|s)? (\S+ ){{0,8}}(was|were|been) (\w+ )?(deployed|applied|implemented|released|rolled out|made|pushed)
""")

ENDED = phrases(r"mitigated, resolved, restored, fixed, recovered, remediated, addressed, stabili[sz]ed")

# The remedy follows.
ENDED_BY = phrases(rf"""
    {_ENDED} ([^.;]{{1,110}}? )?(by|through|via|after|upon)(?= (\w+ly |first |both )?(?!monitoring|investigating|engineering|during|morning|evening)[\w-]+ing\b)
    {_ENDED} ([^.;]{{1,80}}? )?(by|through|via|after|following|with|using)(?= (an?|the) (\S+ ){{0,3}}(roll ?back|revert|restart|reboot|fail-?over|change|update|patch|combination|(re)?deploy\w*|increase|removal|reset|upgrade)\b)
    {_ENDED} ([^.;]{{1,80}}? )?(once|when|after|as)(?= (\w+ ){{0,2}}{_TEAM} (\w+ )?(\w+ed|took|made)| (\S+ ){{1,7}}(was|were) (\w+ly )?({_DONE}|deployed|applied|evicted|rolled back))
    (mitigated|resolved|fixed|remediated) (the \w+ )?(by|through|via)(?= (?!our|the|an? )([a-z-]+ ){{1,2}}[a-z]+ing\b)
    (to|as an?( \w+)?) (\w+ly |help )?(mitigat(e|ion)|resolve|remediate|fix|restore|recover|stabili[sz]e|address|alleviate|relieve)( [^.;]{{1,60}}?)?(?=,? (\w+ ){{0,2}}{_TEAM} (\w+ )?(\w+ed|had|have|has|took|made|began|put|set|ran|shut)\b)
    (mitigation|fix|remediation|resolution|solution)s? (\w+ )?(was to|involved|included|required|consisted of|was achieved by)
""")

# The remedy went before.
TO_END = phrases(r"""
    to (\w+ly |help )?(mitigate|resolve|remediate|fix|restore|recover|stabili[sz]e|alleviate|relieve|address)
    (which|that|this|and) (\w+ly )?(mitigated|resolved|restored|fixed), (mitigating|resolving|restoring)
    (mitigated|resolved|fixed) the (issue|incident|problem|impact), (led to|resulted in) (\S+ ){0,2}(resolution|recovery|recovering|working)
""")

FUTURE = phrases(r"""
    in (the )?future, (going|moving) forward, (long|longer)[- ]term, follow[- ]?ups?, repair items?, estimated completion
    (prevent|avoid|reduce|minimi[sz]e|guard against|ensure)\w* ([^.;]{1,70}? )?(re-?o?c?curr?\w*|similar|future|again|repeat|likelihood|(this|these) (type|kind|class)\w*)
    (reduce|improve) (our |the )?time to, since (the|this) incident, as a result of this incident,? we, next steps
""")

PLANS = phrases(r"""
    (we|teams?|engineers) (\w+ )?(will|plan|intend), we.ll, will be
    (we|teams?|engineers)( are|.re| is) (\w+ly |also |now )?(working|improving|investing|reviewing|evaluating|enhancing|planning|exploring|auditing|strengthening|developing|prioriti[sz]ing|taking|building)
    (improv|add|enhanc|updat|implement|expand|introduc)\w+ (\S+ ){0,4}(monitor\w*|alert\w*|observability|detection|tests?|testing|runbooks?|playbooks?|safeguards|validation|documentation|process(es)?|procedures)
""")

DONE_SINCE = phrases(r"(we|teams?)( have|.ve| has), ^(additionally|in addition|also|finally)")

ONGOING = phrases(r"(we|teams?|engineers)( are|.re| is) (\w+ly |also |now )?\w+ing")

# Care for side effects, which ends no incident.
BESIDE_THE_POINT = phrases(r"""
    (spurious|false)( \w+)? alerts, (updat|chang|mov|rais|upgrad|downgrad|increas|clear)\w+ (the |our |this )?(public )?(status|severity|incident|priority|title)
    raised (the|this|an?) (issue|ticket|case), no (\w+ )?actions? (was|were), (will|expect to|preparing( to)?|prioriti[sz]ing) (\w+ ){0,2}(fix|roll\w*|revert|deploy\w*|fail over)
    (add|increas|enabl)\w+ (\w+ )?logging, self[- ](heal|recover|resolv)\w*, on (its|their) own, without (\w+ )?intervention
""")
