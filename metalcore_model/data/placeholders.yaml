# What rippers, shops and players write in place of an artist's or an album's name.
# Case, accents, spaces and punctuation never matter.

various: [
  various artists, various artist, various, va, v a, compilation, soundtrack,
  original soundtrack, ost, split, verschiedene interpreten, verschiedene künstler,
  verschiedene, diverse interpreten, diverse, artistes divers, artistes variés,
  multi-interprètes, divers, varios artistas, varios intérpretes, varios,
  vários intérpretes, artisti vari, interpreti vari, aa vv, vv aa,
  diverse artiesten, verschillende artiesten, blandade artister, diverse artister,
  diverse kunstnere, eri esittäjiä, różni wykonawcy, různí interpreti,
  çeşitli sanatçılar, разные исполнители, различные исполнители, сборник,
  ヴァリアス・アーティスト, オムニバス, 群星, 여러 아티스트,
]

unknown: [
  "", "?", "??", "???", "-", "--",
  unknown, unknown artist, unknown artists, no artist, artist, new artist, na,
  unknown album, untitled, unbekannt, unbekannter interpret, unbekannter künstler,
  unbekanntes album, inconnu, artiste inconnu, interprète inconnu, album inconnu,
  desconocido, artista desconocido, intérprete desconocido, álbum desconocido,
  artista desconhecido, álbum desconhecido, artista sconosciuto, album sconosciuto,
  onbekende artiest, okänd artist, ukjent artist, ukendt kunstner,
  tuntematon esittäjä, nieznany wykonawca, neznámý interpret, bilinmeyen sanatçı,
  неизвестный исполнитель, неизвестен, неизвестный альбом, 不明なアーティスト, アーティスト情報なし,
  不明なアルバム, 未知艺术家, 未知的演出者, 알 수 없는 아티스트,
]
