package terms

import (
	"maps"
	"slices"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"
)

// DefaultLanguage is that of a collection whose settings name none.
const DefaultLanguage = "english"

type language struct {
	stemmer func(*snowballstem.Env) bool
	// stop lists the words that a question is built from. Documents seldom say
	// "how" or "my", so such words would count as rare, and decide the ranking.
	stop string
}

// Languages lists the values of the setting language.
func Languages() []string { return slices.Sorted(maps.Keys(languages())) }

func languages() map[string]language {
	return map[string]language{
		"none":   {},
		"arabic": {arabic.Stem, "ما ماذا من متى أين كيف لماذا كم هل أي في على إلى عن أن هو هي هذا هذه الذي التي و"},
		"danish": {danish.Stem, "hvad hvem hvor hvornår hvordan hvorfor hvilken hvilket hvilke er var har kan skal jeg min vi man en et den det de og i på til af for med at som"},
		"dutch": {dutch.Stem, "wat wie waar wanneer hoe hoeveel waarom welk welke is zijn was heeft kan moet ik mijn we je de het een en in op van voor met " +
			"te aan dat die er"},
		"english": {english.Stem, "what who whom whose where when how why which many much is are am was were be been being do does did doing has have had " +
			"can could shall should will would get i me my we us our you your he him his she her it its they them their a an the this that these those " +
			"there any some such both also and or but if so than then about as at by for from in into of on to with s t ll ve don doesn didn isn aren"},
		"finnish": {finnish.Stem, "mikä mitä mitkä kuka missä mistä mihin milloin miten kuinka miksi onko on ovat oli voi voiko minä minun me se ne ja tai että"},
		"french": {french.Stem, "que qu quoi qui où quand comment combien pourquoi quel quelle quels quelles est sont a ont peut puis faut dois je j mon ma mes " +
			"nous on il elle ce le la les l un une des du de d et à au aux en dans pour sur avec par se s t"},
		"german": {german.Stem, "was wer wen wem wo wann wie viel viele warum wieso welche welcher welches welchen ist sind war hat haben wird werden kann muss " +
			"soll ich mein meine wir man es der die das den dem des ein eine einen einem einer und oder in im an am auf zu zum zur von vom für mit bei"},
		"hungarian": {hungarian.Stem, "mi mit ki hol mikor hogyan miért mennyi hány melyik milyen van vannak volt lehet kell én a az egy és vagy hogy"},
		"italian": {italian.Stem, "che cosa chi dove quando come quanto quanti perché quale quali qual è sono ha hanno posso può devo io mio mia si il lo la i " +
			"gli le l un uno una di del della dei a al da in nel per con su o"},
		"norwegian": {norwegian.Stem, "hva hvem hvor når hvordan hvorfor hvilken hvilket hvilke er var har kan skal jeg min vi man en et ei den det de og i på til av for med som"},
		"portuguese": {portuguese.Stem, "que quem onde quando como quanto quantos porque qual quais é são tem posso pode devo eu meu minha se o a os as um uma " +
			"de do da dos das em no na para por com ou"},
		"romanian": {romanian.Stem, "ce cine unde când cum cât câte care este sunt are pot poate trebuie eu meu se un o și sau de la în pe pentru cu"},
		"russian":  {russian.Stem, "что кто где когда как сколько почему зачем какой какая какое какие ли это есть можно нужно я мне мой мы и или в на с по для из к у о"},
		"spanish": {spanish.Stem, "qué quién dónde cuándo cómo cuánto cuántos cuál cuáles es son está hay tiene puedo puede debo yo mi se el la los las un una " + //nolint:misspell // This is Spanish.
			"de del a al en para por con y o"},
		"swedish": {swedish.Stem, "vad vem var när hur varför vilken vilket vilka är har kan ska jag min vi man en ett den det de och i på till av för med att som"},
		"turkish": {turkish.Stem, "ne nedir kim nerede nasıl neden niçin hangi kaç mi mu ben benim biz bir bu ve veya için ile de da"},
	}
}
