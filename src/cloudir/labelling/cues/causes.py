"""How a cause is announced, and what causes are made of."""

from cloudir.labelling.cues import either, phrases

# The cause follows.
BECAUSE = phrases(r"""
    (root[- ]?|underlying |primary |likely |the |immediate |direct )(cause|trigger|culprit|reason)s?( (of|for|behind) ((?! and (we )?(are|is|have)\b)[^.;:]){1,90}?(?<! and))? (is|was|were|are|(has|have) been|appears to|turned out to)( \w+ly)?( (be|have been|(identified|determined|found|confirmed|traced|isolated)( back)? (as|to be|to have been|to)))?( (due to|related to|caused by|because( of)?|that))?
    (identified|determined|confirmed|found) the (\w+ )?(cause|source|issue|problem|trigger)( of [^.;:]{1,70}?)? (as|to be)
    (caused|induced|brought on|exacerbated|compounded) (\w+ly |in part )?by
    (?<!runs )(?<!jobs )(?<!flows )(?<!vents )(?<!uilds )(triggered|introduced|driven) (\w+ly |in part )?by
    due to(?! be ), owing to, because( of)?, (as )?(a|the) (\w+ )?(result|consequence|side[- ]effect) of
    result(ed|s|ing) from, stem(s|med|ming)? from, (?<!traffic )(?<!requests )originat(ed|ing) (from|in|with), arose from, rooted in
    (trac|track|narrow)(ed|ing)( [^.;:]{1,50}?)? (back |down )?to, attribut\w+( [^.;:]{1,40}?)? to, root[- ]caused( \w+){0,3} to
    (was|were) triggered (when|during|after), (occurred|happened|arose) (when|after|because)
""")

# A cause may follow, if what follows is a known kind of fault.
PERHAPS_BECAUSE = phrases(r"""
    (related|linked|tied|isolated|connected|associated|correlat\w+|coincid\w+) (to|with), point(ed|s|ing) to, following
    after, during, while, when, as part of, identified, determined, discovered, found, revealed
    confirmed as, as we, from, under, amid, suspect\w*
""")

# A cause may follow, if what follows is an inner part.
POINTS_TO = phrases(r"(related|relating|linked|tied|isolated|pointed|points) to")

# The cause went before.
SO = phrases(r"""
    (caus(ed|es|ing)|trigger(ed|ing))(?! (by|when|during|after)), (led|lead|leads|leading) to
    result(ed|s|ing) in, contribut(ed|ing) to, introduc(ed|ing)(?! (by|in)), exposed, broke
    prevent(ed|ing), overwhelm(ed|ing), overload(ed|ing), exhaust(ed|ing), saturat(ed|ing)
    (?<!the )(?<!all )(?<!for )(?<!to )(?<!of )(?<!any )(?<!and )(impact|affect)(ed|ing)(?! by)
    disrupt(ed|ing), left, took down, meant
""")

# What customers saw follows.
EFFECT = phrases(r"(caus|impact|affect)(ed|ing)(?! by), result(ed|ing) in, (led|leading) to")

UNKNOWN = phrases(r"""
    (cause|trigger|reason)s? (\w+ ){0,5}(unknown|unclear|under investigation|being (investigated|determined)|not (yet )?(been )?(known|determined|identified|clear))
    (to|on|still|and) (\w+ly |better )?(identify|determin|understand|find|isolat|investigat|confirm|establish|pinpoint)\w* (\w+ ){0,4}(causes?|why|what|whether)
    investigating (the )?(\w+ ){0,2}(causes?|whether|if), (not|n.t) (\w+ )?(caused by|due to|related to|(a|the) result of)
    because (they|you|users) (can|could|are unable)\w*, ruled out, unrelated to, (initially|originally|first) (\w+ )?(suspected|believed|thought)
""")

_CHANGE = either(r"""
    changes?, updates?, deploy(ment)?s?, releases?, roll-?outs?, upgrades?, migrations?, push, patch
    versions?, commit
""")
_DEMAND = either(r"""
    traffic, load, demand, usage, requests?(?! (fail|err|lat|time)), volumes?, activity, queries, connections
    utili[sz]ation, workloads?, writes
""")
_RESOURCE = "(cpu|memory|disk|heap|resource|connection|thread|port|file descriptor|i/?o)s?"

# Faults that no symptom shows, by the paper's failure types.
FAULTS = {
    "configuration": phrases(rf"""
        mis-?config\w+, config(uration)?s? ({_CHANGE}|errors?|issues?|problems?|mismatch|drift|files?|settings?|values?)
        {_CHANGE} (in|to|of) (\S+ ){{0,4}}(config\w*|settings?|rules?|polic(y|ies)|permissions?)
        (incorrect|invalid|bad|wrong|faulty|erroneous|incomplete|outdated|improper) (\S+ ){{0,2}}(config\w*|settings?|values?|rules?|parameters?|permissions?|records?|routes?)
        (incorrectly|improperly|wrongly) (configured|set|applied), feature[- ]flag\w*, typo, (human|operator|manual) error
        (setting|permission|policy|rule|routing|dns|firewall|acl|network|infrastructure|quota) (change|update)s?
        expir(ed|y|ation), (key|secret|credential|certificate|password|token)s? rotation, rotated
    """),
    "software_bug": phrases(rf"""
        bugs?(?! (ticket|report|tracker))(?<!and bugs), defects?, regressions?, race[- ]condition, dead-?lock\w*, (memory|connection|resource) leaks?
        null pointer, infinite loop, crash[- ]?loop\w*, edge case, logic error, unhandled, overflow\w*
        (code|software|schema|library|firmware|platform|backend|database|data|os|kernel|version|security) {_CHANGE}
        incompatib\w+, (dropped|missing) (index|config|permission|setting)\w*, corrupt\w*, malformed, latent, mismatch, (inefficient|expensive|slow|long[- ]running|unoptimi[sz]ed) (\w+ )?quer(y|ies)
    """),
    "resource_exhaustion": phrases(rf"""
        exhaust\w+, saturat\w+, overload\w*, overwhelm\w+, contention, starv\w+, congest\w+, under-?(provision|scal|siz)\w+
        (ran|run|running) (out of|low on), out[- ]of[- ]memory, oom\w*, full disks?, noisy neighbou?r, hot ?spot\w*
        (insufficient|limited|reduced|inadequate|lack of|not enough) (\w+ ){{0,2}}(capacity|resources|memory)
        capacity (issue|constraint|limit|shortage|problem|shortfall)s?, {_RESOURCE} (usage|utili[sz]ation|pressure|load|consumption|pools?|limits?|constraints?|spikes?)
        (spikes?|surges?|increases?|bursts?|influx|flood|growth) (in|of) (\S+ ){{0,2}}{_DEMAND}, {_DEMAND} (spike|surge|increase|pattern)s?
        (high|higher([- ]than[- ]\w+)?|heavy|excessive|increased|unexpected|abusive|unusual|abnormal|elevated|peak|malicious|anomalous) (\w+ )?{_DEMAND}(?! (time|err|fail|lat|loss))
        (spike|surge|burst|influx|flood)s? (in|of)(?! (\S+ )?(err|fail|lat|time|5|exc|number)), bottlenecks?, heavily loaded
        (exceed|reach|hit)\w* (\S+ ){{0,4}}(limits?|quotas?|capacity|maximum), d?dos, denial[- ]of[- ]service, attacks?, abuse, replication (lag|delay)
    """),
    "infrastructure": phrases(r"""
        power (outage|loss|failure|event|issue|suppl(y|ies)|feed|surge|sag|maintenance|disruption|interruption|distribution)s?
        (loss of|lost|utility|without) power, voltage, generators?, breakers?, cooling, chillers?, thermal, temperatures?, overheat\w*
        fib(er|re)s?, cables?, hardware, fire, lightning, \w*storms? in, weather, water leak, bgp, peering, line ?cards?, optical
        (failed|faulty|bad|unhealthy|failing|defective|severed|problematic|misbehaving|crashed) (\w+ ){0,2}(server|fileserver|node|host|disk|switch|router|link|device|replica|primary|database|cluster|partition|shard|instance|load balancer)(e?s)?
        (server|fileserver|node|host|disk|switch|router|link|device|database|primary) (failure|crash|failover|reboot)s?
        (?<!site )maintenance, network (partition|device|link)s?, routing (issue|problem|loop|error)s?
    """),
    "dependency": phrases(r"""
        (aws|amazon|cloudflare|fastly|akamai|s3|ec2|azure|gcp|github) (\S+ ){0,2}(outage|incident)s?
        (outage|incident|issue|problem|disruption)s? (at|in|with|on) (aws|amazon|cloudflare|fastly|akamai)
        (cloud|peering|mail|dns|cdn|network|transit|hosting|compute|storage|e-?mail|sms|telephony|payment|identity|infrastructure|internet) (service )?providers?, isps?
    """),
    "cascading_failure": phrases(r"""
        cascad\w+, thundering herd, retry (storm|amplification|loop)s?, feedback loop, chain reaction
    """),
}

# A change of no stated kind.
CHANGE = phrases(rf"""
    (recent|bad|faulty|problematic|breaking|routine|planned|scheduled|erroneous|offending|broken)(ly)? (\S+ ){{0,2}}{_CHANGE}
    an? (\w+ ){{0,2}}(change|deploy|deployment|release|roll-?out|upgrade|migration), an update (to|of)
    (new|latest|updated) (\w+ )?(version|release|change|code)
""")

BLUNDER = phrases(r"""
    inadvertent\w*, accidental\w*, mistaken\w*, by mistake, erroneous\w*, unintend\w+, unintentional\w*
    incorrectly, wrongly, improperly, faulty, flaw\w*
""")

OUTSIDER = phrases(
    r"upstream, third[- ]party, 3rd[- ]party, providers?, vendors?, suppliers?, dependenc(y|ies), external"
)

# Inner parts: naming one says more than the symptoms do.
PART = phrases(r"""
    databases?, db, data ?stores?, caches?, caching, dns, load[- ]balanc\w+, prox(y|ies), certificates?
    credentials?, replicas?, replication, shards?, partitions?, kafka, redis, mysql, postgres\w*
    elasticsearch, kubernetes, aws, cloudflare, fastly, cdn, firewalls?, routers?, switch(es)?, disks?
    file ?servers?, deploy(ment)?s?, roll-?outs?, releases?, changes?, upgrades?, migrations?, updates?
    config(uration)?s?, capacity, load, traffic, quotas?, rate[- ]limit\w*, throttling, failover, scripts?
    links?, power, memory, cpu, scaling, crash\w*, restarts?
""")

# A team's own doing, as the opening of a story: "At 17:07 we deployed a change".
OWN_CHANGE = phrases(r"""
    we (\w+ ){0,3}(deploy|roll(ed|ing)? out|releas|shipp|merg|enabl|upgrad|migrat|introduc|appli|chang|updat|paus|ran|perform|rotat|remov|initiat)\w*
    (was|were) (\w+ )?(deployed|rolled out|released|shipped|merged|enabled|upgraded|introduced|rotated)
""")

# The cause was in the sentence before.
THIS_CAUSED = phrases(r"""
    ^(this|these|that|which)( \w+){0,3} (caused|led to|resulted in|triggered|introduced|exposed|prevented|meant|left|made)(?! by)
    ^as a (result|consequence)(?! of), ^consequently
""")
