# Genres that are not subgenres of metal, by what they say about a track.
# Case, accents, spaces and hyphens never matter. The taxonomy outranks this file.

# Metal, and nothing more precise. Any unknown "X metal" is read this way too.
metal: [metal, metals, hard and heavy, hard 'n' heavy]

# Words that make metal of a short form: "extreme progressive" is progressive metal.
metal_adjectives: [metal, extreme, blackened]

# Words that describe many kinds of metal, and do not name one: "epic black metal" is
# black metal, and no epic metal.
adjectives: [
  ambient, atmospheric, brutal, celtic, christian, classic, dark, depressive, dissonant,
  epic, experimental, instrumental, melodic, modern, occult, old school, prog,
  psychedelic, raw, slamming, tech, technical, traditional, true, us, wave of,
  american, australian, belgian, brazilian, british, canadian, chilean, czech, danish,
  dutch, european, finnish, florida, french, german, greek, hellenic, icelandic, italian,
  japanese, mexican, nordic, norwegian, polish, russian, scandinavian, spanish, swedish,
  swiss, teutonic, ukrainian,
]

# Names that end a phrase in many senses. They mean metal alone, or after one of those
# adjectives or another subgenre: "raw black" does, but not "flower power".
everyday_words: [black, death, heavy, nu, power, shred, speed, stoner]

# What rippers and players write where they know no genre.
placeholders: [
  other, others, misc, miscellaneous, various, general, genre, default, unknown,
  unknown genre, genre unknown, no genre, undefined, unclassifiable, none, n/a, na, tbd,
  todo, music,
]

# Where shops put metal, beside much else. The two halves of a pair with a slash are one
# shelf however they are written, so "Pop, Rock" does not say pop.
shelves: [
  rock, hard rock, alternative, pop/rock, rock/pop, rock pop, rock/indie,
  alternative/indie, alternative/punk, alternpunk,
]

# Shops' shelves for two subgenres. An album on one of them is either, and seldom both.
metal_shelves: [death metal/black metal, thrash & speed metal]

# These too are put on metal and on everything else. All three lists teach nothing.
vague: [
  heavy rock, alternative rock, alt rock, classic rock, modern rock, album rock,
  arena rock, christian rock, instrumental rock, j-rock, japanese rock, german rock,
  russian rock, visual kei, crossover, soundtrack, soundtracks, ost, game, anime,
  instrumental, experimental, christian, religious, acoustic, ballad, power ballad, live,
  cover, covers, vocal, world, noise, heavy music,
]

# Clearly something else. Words before these do not matter: "power pop" is pop.
not_metal: [
  not metal, non-metal, no metal,
  pop, synthpop, britpop, europop, electropop, dreampop, hyperpop, j-pop, k-pop, schlager,
  chanson, disco, new wave, new romantic, neue deutsche welle, oldies, top 40,
  easy listening, lounge, adult contemporary, singer-songwriter, singer/songwriter,
  cabaret, musical, musicals, showtunes, a cappella, christmas, holiday, children's,
  punk, punk rock, pop rock, ska, oi, emo, indie, indie rock, shoegaze, deathrock,
  gothic rock, goth rock, darkwave, coldwave, progressive rock, prog rock, art rock,
  post-rock, math rock, krautrock, space rock, psychedelic rock, soft rock, slow rock,
  folk rock, blues rock, country rock, southern rock, jazz rock, garage rock, surf,
  surf rock, rock and roll, rock 'n' roll, rockabilly, psychobilly, doo-wop, jam band,
  blues, rhythm and blues, r&b, rnb, r/b, soul, funk, motown, gospel, black music,
  jazz, bebop, bop, swing, big band, dixieland, ragtime, fusion,
  hip hop, rap, trap, grime, drill, horrorcore, trip hop,
  reggae, dub, dancehall, rocksteady, reggaeton, afrobeat, afrobeats, highlife,
  latin, salsa, samba, bossa nova, mpb, tango, merengue, cumbia, bachata, flamenco, fado,
  bhangra, bollywood, klezmer, polka, world music,
  folk, neofolk, folklore, celtic, country, bluegrass, americana, volksmusik,
  classical, baroque, renaissance, opera, operetta,
  symphony, sonata, concerto, chamber music, choral, early music, piano, minimalism,
  electronic, electronica, electro, electroclash, dance, edm, eurodance, club, rave,
  house, techno, trance, psytrance, goa, garage, jungle, drum and bass, drum 'n' bass,
  dnb, dubstep, deathstep, breakbeat, breakcore, big beat, idm, ebm, gabber, hardstyle,
  happy hardcore, speedcore, doomcore, black midi, chiptune, synthwave, vaporwave,
  downtempo, chillout, ambient, dungeon synth, new age, meditative, death industrial,
  power electronics, power noise,
  speech, spoken word, audiobook, audio theatre, hörbuch, hörspiel, podcast, comedy,
  non-music, aor, rac,
]
