# The words of genre names in the languages of the big shops, by their English.
# Each is one word; case and accents never matter. Chinese, Japanese and Korean words
# are also found inside a longer run, the longest first.

metal: [metall, metallo, metalli, metaal, μέταλ, метал, металл, メタル, 金属, 金屬, 메탈]
heavy metal: [hm, schwermetall, heavymetalli, hevimetalli, 重金属, 重金屬, ヘビメタ, ヘヴィメタ, ヘビメタル, ヘヴィメタル]
heavy: [pesado, hevi, хэви, хеви, хеві, тяжёлый, ヘヴィ, ヘヴィー, ヘビー, ヘビィ, 헤비]
death: [дэт, дет, дез, デス, 死亡, 데스, 데쓰]
death metal: [dödsmetall, dødsmetal, kuolometalli, 死金]
melodic death metal: [メロデス, 旋死, 멜데스]
black: [блэк, блек, ブラック, 블랙]
black metal: [svartmetall, schwarzmetall, 黑金属, 黑金屬]
thrash: [трэш, треш, スラッシュ, 激流, 鞭挞, 鞭撻, 鞭击, 鞭擊, 스래시, 스래쉬, 쓰래쉬, 쓰래시]
speed: [спид, スピード, 速度, 스피드]
power: [пауэр, павер, パワー, 力量, 能量, 파워]
doom: [дум, ドゥーム, 厄运, 厄運, 毁灭, 毀滅, 末日, 둠]
sludge: [сладж, スラッジ, 污泥, 슬러지]
stoner: [стоунер, стонер, ストーナー, 스토너]
groove: [грув, グルーヴ, グルーブ, 律动, 그루브]
glam: [глэм, глем, グラム, 华丽, 華麗, 글램]
hair: [ヘア, ヘアー, 헤어]
nu: [ню, ニュー, 뉴, 누]
nu metal: [新金属, 新金屬]
viking: [vikingo, викинг, ヴァイキング, バイキング, 维京, 維京, 바이킹]
pagan: [pagano, пейган, паган, ペイガン]
post: [пост, ポスト, 포스트]
post metal: [后金属, 後金屬]
metalcore: [металкор, メタルコア, 金属核, 金屬核, 메탈코어]
deathcore: [дэткор, деткор, デスコア, 死核, 데스코어]
grindcore: [грайндкор, グラインドコア, 碾核, 그라인드코어]
djent: [джент, ジェント]
hardcore: [хардкор, ハードコア, 硬核, 하드코어]

alternative: [
  alternatif, alternativ, alternativa, alternativo, alternatief, alternativní,
  alternatywa, alternatywna, alternatywny, vaihtoehtoinen, альтернатива, альтернативный,
  альтернативная, オルタナティブ, オルタナティヴ, オルタナ, 另类, 另類, 얼터너티브,
]
atmospheric: [atmosphérique, atmosférico, атмосферный, アトモスフェリック, 氛围]
avant garde: [авангард, авангардный, アヴァンギャルド, 先锋]
brutal: [брутал, брутальный, ブルータル, 残酷, 殘酷, 브루탈]
extreme: [extremo, estremo, extrem, экстремальный, エクストリーム, 极端, 極端]
folk: [фолк, フォーク, 民谣, 民謠, 포크]
gothic: [
  gothique, gótico, gotycki, готик, готика, готический, ゴシック, 哥特, 哥德, 歌德, 고딕,
]
industrial: [
  industriel, industriale, industrialny, индастриал, индустриальный, インダストリアル, 工业, 工業,
  인더스트리얼,
]
melodic: [
  mélodique, melódico, melodisch, melodischer, melodisk, melodyjny, мелодик, мелодичный,
  メロディック, 旋律, 멜로딕,
]
progressive: [
  progressif, progresivo, progressivo, progressiv, progressiver, progressieve, progresywny,
  прогрессив, прогрессивный, прог, プログレッシブ, プログレッシヴ, プログレ, 前卫, 前衛, 프로그레시브,
]
symphonic: [
  symphonique, sinfónico, symphonischer, symfonische, symfonisk, symfoniczny, симфоник,
  симфо, симфонический, シンフォニック, 交响, 交響, 심포닉,
]
technical: [technique, técnico, техничный, テクニカル, 技术, 技術, 테크니컬]

rock: [рок, ロック, 摇滚, 搖滾, 록, 락]
hard: [duro, хард, ハード, 하드]
hard rock: [hr, hårdrock, 硬摇滚, 硬搖滾, 硬式搖滾, 重摇滚, 重搖滾]
indie: [indé, инди, インディー, インディ, インディーズ, 独立, 獨立, 인디]
punk: [панк, パンク, 朋克, 龐克]
pop: [поп, ポップ, ポップス, 流行, 팝]
jazz: [джаз, ジャズ, 爵士, 재즈]
blues: [блюз, ブルース, 蓝调, 藍調, 블루스]
classical: [
  classique, klassik, clásica, classica, klassiek, klassiskt, klassisk, klasyczna, классика,
  классическая, クラシック音楽, 古典, 클래식,
]
baroque: [バロック]
electronic: [
  électronique, elektronisch, electrónica, elettronica, eletrônica, elektronika, электроника,
  электронная, エレクトロニック, エレクトロニカ, 电子, 電子, 일렉트로닉,
]
dance: [танцевальная, ダンス, 舞曲, 댄스]
hip hop: [ヒップホップ, 嘻哈, 힙합]
hip: [хип]
hop: [хоп]
rap: [рэп, реп, ラップ, 说唱, 饒舌, 랩]
reggae: [регги, レゲエ, 雷鬼, 레게]
country: [кантри, カントリー, 乡村, 鄉村, 컨트리]
music: [musique, musik, música, muziek, muzyka, музыка, ミュージック, 音楽, 音乐, 音樂, 음악]
other: [
  autre, autres, andere, sonstige, sonstiges, otro, otros, altro, outro, outros, overig,
  övrigt, inne, другое, прочее, разное, その他, 其他, 기타,
]
unknown: [
  inconnu, unbekannt, unbekanntes, desconocido, sconosciuto, desconhecido, onbekend,
  okänd, nieznany, неизвестно, неизвестный, 不明な, 不明, 未知,
]
genre: [género, genere, gatunek, жанр, ジャンル, 流派]
