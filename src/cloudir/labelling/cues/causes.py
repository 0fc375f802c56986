"""How a cause is announced."""

from cloudir.labelling.cues import either, phrases

_THE_CAUSE = r"(root[- ]?|(the|underlying|primary|likely|direct) )(cause|trigger|culprit|reason)s?"
_OF_WHAT = r"( (of|for|behind) ((?! and (we )?(are|is|have)\b)[^.;:]){1,90}?(?<! and))?"
_IS = r"(is|was|were|are|(has|have) been|appears to|turned out to)( \w+ly)?(?! \w+ing )"
_FOUND = "(identified|determined|found|confirmed|traced|isolated)"
_FOUND_TO_BE = f"( (be|have been|{_FOUND}( back)? (as|to be|to have been|to)))?"
_LINK = "( (due to|related to|caused by|because( of)?|that))?"
# Runs are triggered by pushes, and traffic originates in places, with no fault in either.
_NO_WORKLOAD = "(?<!runs )(?<!jobs )(?<!flows )(?<!events )(?<!builds )(?<!traffic )(?<!requests )"
_NO_ADJECTIVE = "(?<!the )(?<!all )(?<!for )(?<!to )(?<!of )(?<!any )(?<!and )"
_FIND_OUT = either(r"""
    identify, determin, understand, find, isolat, investigat, confirm, establish, pinpoint
""")
_ALTER = either(r"""
    deploy, roll(ed|ing)? out, releas, shipp, merg, enabl, upgrad, migrat, introduc, appli, chang
    updat, paus, ran, perform, rotat, remov, initiat
""")

# The cause follows.
BECAUSE = phrases(rf"""
    {_THE_CAUSE}{_OF_WHAT} {_IS}{_FOUND_TO_BE}{_LINK}
    {_FOUND} the ~1 (cause|source|issue|problem|trigger){_OF_WHAT} (as|to be)
    (caused|induced|brought on|exacerbated|compounded) (\w+ly |in part )?by
    {_NO_WORKLOAD}((triggered|introduced|driven) (\w+ly )?by|originat(ed|ing) (from|in|with))
    due to(?! be ), owing to, because( of)?, (as )?(a|the) ~1 (result|consequence|side[- ]effect) of
    result(ed|s|ing) from, stem(s|med|ming)? from, arose from, rooted in
    (trac|track|narrow)(ed|ing) ~7 to, attribut\w+ ~6 to, root[- ]caused ~3 to
    (was|were) triggered (when|during|after), (occurred|happened|arose) (when|after|because)
""")

# No cause follows, but the incident itself: "as a result of the issue we see delays".
THE_INCIDENT = phrases(r"""
    ^ (the|this) (issue|incident|problem)(?! (with|in|on|of|at|that|which|where|\w+ing|\w+ed by)\b)
""")

# A cause may follow, if what follows is a known kind of fault.
PERHAPS_BECAUSE = phrases(r"""
    (related|linked|tied|isolated|connected|associated|correlat\w+|coincid\w+) (to|with)
    point(ed|s|ing) to, following, after, during, while, when, as part of, identified, determined
    discovered, found, revealed, confirmed as, as we, from, under, amid, suspect\w*
""")

# A cause may follow, if what follows is an inner part.
POINTS_TO = phrases("(related|relating|linked|tied|isolated|pointed|points) to")

# The cause went before.
SO = phrases(rf"""
    (caus(ed|es|ing)|trigger(ed|ing))(?! (by|when|during|after)), (led|lead|leads|leading) to
    result(ed|s|ing) in, contribut(ed|ing) to, introduc(ed|ing)(?! (by|in)), exposed, broke
    (prevent|overwhelm|overload|exhaust|saturat|disrupt)(ed|ing), left, took down, meant
    {_NO_ADJECTIVE}(impact|affect)(ed|ing)(?! by)
""")

# The cause was in the sentence before.
THIS_CAUSED = phrases(r"""
    ^(this|these|that) ~3 (caused|led to|resulted in|triggered|introduced|exposed)(?! by)
    ^(this|these|that) ~3 (prevented|meant|left|made), ^as a (result|consequence)(?! of)
    ^consequently
""")

# What customers saw follows.
EFFECT = phrases("(caus|impact|affect)(ed|ing)(?! by), result(ed|ing) in, (led|leading) to")

# The cause is not known, or this is not it.
UNKNOWN = phrases(rf"""
    (cause|trigger|reason)s? ~5 (unknown|unclear|under investigation|being (investigat|determin)ed)
    (cause|trigger|reason)s? ~5 not ~2 (known|determined|identified|clear)
    (to|on|still|and) (\w+ly |better )?{_FIND_OUT}\w* ~4 (causes?|why|what|whether)
    investigating ~3 (causes?|whether|if)
    (not|n.t) ~1 (caused by|due to|related to|(a|the) result of)
    because (they|you|users) (can|could|are unable)\w*, (not|n.t) ~1 (identified|found) any
    ruled out, unrelated to, (initially|originally|first) ~1 (suspected|believed|thought)
""")

# A team's own action that opens a description of the cause: "At 17:07 we deployed a change".
OWN_CHANGE = phrases(rf"we ~3 {_ALTER}\w*, (was|were) ~1 ({_ALTER}ed|rolled out)")
