"""Words that tell a report from a reaction, whatever the happening."""

from tagdrift.content.stop_words import CHAT

_FEELINGS = """
    amazing annoying ass awesome awful beautiful bitch bored boring crazy cute dumb fun funny glad
    h8 happy hate hates hating hell hope hoping horrible lazy love loved loves loving luv mad
    perfect pissed ridiculous sad scared scary sick sleepy stupid suck sucks tired ugly wish
    amo feliz mierda miedo odio triste medo merda adore déteste merde paura hasse liebe
"""
_REPORTS = """
    according advisory alert announced announces arrested avoid blocked breaking canceled cancelled
    cancels closed closes closing closure closures collapsed confirmed confirms crews damage damaged
    damages dead declared declares delayed delays destroyed diverted emergency evacuate evacuated
    evacuation evacuations feet highway freeway hospital impassable inches injured issued killed
    mayor governor missing official officials outage outages police postponed reopened reported
    reports rescue rescued residents roads shelter shelters shut stranded submerged suspended
    trapped underwater victims warning warns
    alerta autoridades cerrada cerrado emergencia evacuados heridos muertos policía feridos mortos
    blessés morts feriti morti verletzte polizei
"""
REACTING = CHAT | frozenset(_FEELINGS.split())
REPORTING = frozenset(_REPORTS.split())
