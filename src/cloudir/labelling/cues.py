"""How vendors word the parts of a report. The first pattern that matches wins."""

from cloudir.records import Field

HEADINGS: dict[Field, str] = {
    "root_cause": r"root cause|what went wrong|^cause",
    "mitigation": r"mitigation|remediation|how did we respond|resolution|recovery",
    "prevention": r"prevent|next steps|less likely|remedial|action items",
    "impact": r"^(customer |detailed description of )?impact",
    "summary": r"summary|what happened|description",
    "diagnosis": r"diagnosis|symptoms",
    "workaround": r"workaround",
}

PHRASES: dict[Field, str] = {
    "prevention": r"to prevent|going forward|in the future|reduce (our|the) (time|likelihood)",
    "root_cause": r"caused by|due to|root cause (was|is|of)|traced (back )?to|triggered by"
    r"|(a|the) result of|resulted from",
    "mitigation": r"(mitigated|resolved|restored|fixed) .*\bby \w+ing|rolled back|reverted"
    r"|failed over|restarted|scaled (up|out)",
}

VAGUE = (
    r"(due to|caused by) (an? |the |this |some )?(\w+[- ]){0,2}(issue|incident|problem|outage)s?\b"
    r"|root cause (is|was) (still |being |not |under |identified)|investigat"
    r"|identified (a \w+|the) root cause|will be shared"
)

CAUSE_CLAUSE = r",? (?:due to|caused by|because of|as a result of) .*?(?:\.(?= |$)|$)"
