"""Words that any report could hold, and so say nothing about this one."""

from cloudir.labelling.cues import phrases

_NEWS = "(updates?|information|details|analysis|report|post-?mortem)"

STOCK = phrases(rf"""
    apolog\w+, sorry, thanks?(?! to), appreciate, regret, (your|their) patience, bear with us
    stay tuned, (will|we.ll|to|and) ~1 (provide|post|share|publish|give) ~5 {_NEWS}
    (will|we.ll) have ~3 {_NEWS}, next update, keep you ~1 (updated|posted|informed)
    (will|we.ll) ~1 update, (updates?|details|information) (to|will) (follow|come)
    will be (shared|published|posted|provided), more (info\w* |details )?(to come|soon|as we)
    please ~1 (reach|contact|see|refer|visit|note this|help|follow|view|rate|open|raise), feel free
    for (more|further|additional) (information|details), more details
    can be (tracked|found|followed), being merged with, all times, our survey, retrospective. video
    best knowledge, subject to change, level of (quality|service), an eta
    we (know|understand|recognize) (how|the|that ~5 (rely|frustrat\w+|disrupt\w+|important))
    we take ~6 seriously, (top|highest) priority, this is (our|the) (preliminary|final)
    none at this time, we (would like|want|wanted) to (provide|share)
    (internal|our) (retrospective|investigation) (is|will)
    ^(mitigation )?work is (currently |still )?underway, mitigation is expected to, committed to
    (are|is) (continuously )?taking ~1 steps to improve, following ~1 (actions|steps)
    includes \(?but (is|are) not limited to\)?:, ^https?://\S+$, ^\[\d+\]
""")

PAST = phrases(r"""
    was, were, had, did, saw, began, became, took, led, ran, went
    (?<!is )(?<!are )(?<!be )(?<!has )(?<!ve )(?<!been )\w{3,}ed(?= (an?|the|to|in|up|on)\b)
    experienced, observed, ^(on|between|from|starting|beginning) .{1,40}\d
""")

# Neither a cause nor an action: grammar, and the vocabulary of incidents as such.
EMPTY_WORDS = frozenset(
    """
    a about above across after again against all also although an and another any approximately are
    around as at be because been before being below between both but by can cannot could did do does
    due during each either few for from further had has have having he here how however i if in
    including into is it its itself just least less ll many may might more most much multiple no nor
    not now of off on once one only onto or other others our out over own per re roughly s same
    several shortly should since so some still such t than that the their them then there these they
    this those though through throughout to too two under until up upon us ve very via was we well
    were what when where whether which while who whose why will with within without would yet you
    3rd ability able additional affect affected affecting analysis appear appears available back
    backend beginning believe brief broad case cause caused causes causing certain cloud company
    complete completed component components condition confirm confirmed continue continued continues
    continuing contributed current currently customer customers dependencies dependency dependent
    detected determined downstream earlier end engineer engineering engineers environment event
    events expect expected experience experienced experiences experiencing external facing fault
    feature features fix fixed fixes following found full fully functionality general global
    identified identify impact impacted impacting impacts implemented incident incidents
    infrastructure initial internal investigate investigating investigation issue issues known large
    likely limited longer major minor mitigate mitigated mitigation mitigations model models monitor
    monitoring nature new normal normally number observed observing occurred ongoing operation
    operational operations order part partial partner party percent percentage period platform
    portion possible potential preliminary previous problem problems product products progress
    provider providers recent recently recover recovered recovering recovery region regional regions
    related remain remaining repeat report reported reports request requests resolution resolve
    resolved restore restored result resulted resulting results root scope see seeing seen service
    services side significant site sites situation small solution soon source specific started
    starting status subset system systems team teams technical temporarily temporary third time
    times today transient underlying unexpected unforeseen unknown upstream use used user users
    using various vendor wider widespread work working your
    am pm utc pt pst pdt pacific est edt minute minutes hour hours day days duration
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    monday tuesday wednesday thursday friday saturday sunday
    """.split()  # noqa: SIM905
)
